package dev.engram4j.internal.chat;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.Recollection;
import dev.engram4j.ToolOutcome;
import dev.engram4j.internal.agent.Steps;
import dev.engram4j.internal.recall.RunNotes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tool runs of one turn: those that are not stored yet, and those that failed. Thread-safe. */
final class ToolRuns {
  private static final Logger log = LoggerFactory.getLogger(ToolRuns.class);

  private final Predicate<ToolOutcome> isFailure;

  @GuardedBy("this")
  private final List<Run> unsaved = new ArrayList<>();

  /** By the error's text, which is all that a request shows. The first run with a text counts. */
  @GuardedBy("this")
  private final Map<String, Run> failures = new HashMap<>();

  @GuardedBy("this")
  private final Map<String, String> cures = new HashMap<>();

  @GuardedBy("this")
  private boolean any;

  /** One run of a tool. The result is the error's text if it failed. */
  record Run(@Nullable String callId, String tool, String arguments, String result, boolean failed)
      implements ToolOutcome {}

  ToolRuns(Predicate<ToolOutcome> isFailure) {
    this.isFailure = isFailure;
  }

  /** Passes over the memory tools, whose results would feed recalled text back into memory. */
  synchronized void add(Run run) {
    if (!MemoryTools.isMemoryTool(run.tool())) {
      boolean failed = run.failed() || returnedFailure(run);
      unsaved.add(failed ? noteFailure(run) : run);
      any = true;
    }
  }

  synchronized void markFailed(@Nullable String callId) {
    for (int i = unsaved.size() - 1; i >= 0; i--) {
      if (Objects.equals(unsaved.get(i).callId(), callId)) {
        unsaved.set(i, noteFailure(unsaved.get(i)));
        return;
      }
    }
  }

  synchronized boolean any() {
    return any;
  }

  /** Returns the unsaved runs as episodes and forgets them, so that none is stored twice. */
  synchronized List<EpisodeDraft> take() {
    List<EpisodeDraft> steps = new ArrayList<>();
    for (Run run : unsaved) {
      steps.addAll(Steps.toolCall(run.tool(), run.arguments(), run.result(), run.failed()));
    }
    unsaved.clear();
    return Steps.bounded(steps);
  }

  /** Returns what to append to a result: the same on every call, and mostly nothing. */
  synchronized String cureFor(String result, Recollection found) {
    Run run = failures.get(result);
    return run == null
        ? ""
        : cures.computeIfAbsent(
            result, error -> RunNotes.cureFor(found, run.tool(), run.arguments(), error));
  }

  /** The tool has had its effect, so its step is kept even if the application's test throws. */
  private boolean returnedFailure(Run run) {
    try {
      return isFailure.test(run);
    } catch (RuntimeException e) {
      log.warn("RecallProfile.failedWhen threw, so a result counts as a success.", e);
      return false;
    }
  }

  @GuardedBy("this")
  private Run noteFailure(Run run) {
    Run failed = new Run(run.callId(), run.tool(), run.arguments(), run.result(), true);
    failures.putIfAbsent(run.result(), failed);
    return failed;
  }
}
