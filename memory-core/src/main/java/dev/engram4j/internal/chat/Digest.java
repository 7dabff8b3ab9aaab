package dev.engram4j.internal.chat;

import dev.engram4j.EpisodeKind;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.agent.Scratchpads;
import dev.engram4j.internal.agent.Steps;
import dev.engram4j.internal.agent.ToolStep;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.recall.Block;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.text.RequestWording;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the model is always told of its own conversation beyond the window: the user's opening
 * request, tasks, rules and decisions, the summary, the last steps and the scratchpad.
 *
 * <p>It is read from the conversation's episodes on every turn and never stored, so whatever is
 * erased or corrected is gone from it too. It starts anew when the window is cleared.
 */
final class Digest {
  static final Digest NONE = new Digest(List.of(), List.of(), Set.of());

  /** The position of a message that the application sends by itself. */
  private static final int BROUGHT = Integer.MAX_VALUE;

  private static final int GONE = -1;
  private static final int MOST_STEPS = 20;
  private static final int DETAILED_STEPS = 5;
  private static final int DETAILED_CHARS = 200;
  private static final int BRIEF_CHARS = 80;
  private static final int SUMMARY_CHARS = 4_000;

  private final Map<String, Integer> turnPositions = new HashMap<>();
  private final Map<String, Integer> textPositions = new HashMap<>();
  private final List<Episode> said = new ArrayList<>();
  private final Set<String> turnsWithSteps = new HashSet<>();
  private final Set<Long> shown = new HashSet<>();
  private final List<ToolStep> lastSteps;
  private @Nullable Episode summary;
  private @Nullable Episode scratchpad;

  /** The last episode, if the run has given no answer since its last step. */
  private @Nullable Episode unfinished;

  private Digest(Collection<Episode> conversation, List<SentMessage> window, Set<String> sent) {
    sent.forEach(text -> textPositions.put(text, BROUGHT));
    int position = 0;
    for (SentMessage held : window) {
      if (held.message().type() == WindowMessage.Type.USER) {
        turnPositions.put(held.turnId(), position);
        textPositions.put(held.message().text(), position);
      }
      position++;
    }
    conversation.forEach(this::note);
    lastSteps = turnsWithSteps.isEmpty() ? List.of() : lastStepsOutside(conversation, window);
    lastSteps.stream().flatMap(ToolStep::episodes).forEach(episode -> shown.add(episode.serial()));
    if (summary != null) {
      shown.add(summary.serial());
    }
    if (unfinished != null && endsInUnfinishedTurn()) {
      shown.add(unfinished.serial());
    }
  }

  /**
   * Reads the scope's conversation from a view that has just caught up, with no call to the store.
   *
   * @param sent the texts of the other messages that the model is sent
   */
  static Digest read(
      OwnerJournal journal, MemoryScope scope, List<SentMessage> window, Set<String> sent) {
    return scope.conversation().isEmpty()
        ? NONE
        : journal.readCached(
            state -> {
              long cleared = state.progress(OwnerState.clearing(scope));
              Collection<Episode> all =
                  state.episodes().conversation(scope).tailMap(cleared, false).values();
              return new Digest(all, window, sent);
            });
  }

  /** Returns whether recall need not show an episode of this owner, because the digest does. */
  boolean shows(Episode episode) {
    return !shown.isEmpty() && shown.contains(episode.serial());
  }

  /**
   * Returns the lines for the block; empty if there is nothing to tell.
   *
   * @param lastingFrom the position from which the window's messages are sure to be sent
   */
  String text(int lastingFrom) {
    List<Episode> gone =
        said.stream()
            .filter(one -> positionOf(one) < lastingFrom)
            .filter(this::isUsersOwn)
            .filter(one -> !RequestWording.isOrder(one.text()))
            .toList();
    StringBuilder out = new StringBuilder();
    if (summary != null) {
      section(
          out, "Summary of this conversation so far:", Clip.ends(summary.text(), SUMMARY_CHARS));
    }
    List<String> quoted =
        gone.isEmpty() ? List.of() : Quotations.of(gone, said.get(0), turnsWithSteps);
    if (!quoted.isEmpty()) {
      out.append("The user's own words earlier in this conversation, oldest first.")
          .append(" Their rules and decisions stand unless changed later:\n");
      for (String line : quoted) {
        out.append("- ").append(Block.escape(line)).append('\n');
      }
    }
    appendSteps(out);
    if (scratchpad != null) {
      section(out, "Your scratchpad for this run:", scratchpad.text());
    }
    return out.toString();
  }

  private void note(Episode episode) {
    if (episode.role() == Role.USER) {
      said.add(episode);
    } else if (Steps.isOutcome(episode)) {
      turnsWithSteps.add(episode.turnId());
      unfinished = episode;
    } else if (episode.kind().equals(EpisodeKind.SUMMARY)) {
      summary = episode;
    } else if (Scratchpads.is(episode)) {
      scratchpad = episode;
    } else if (Steps.isBreakOff(episode)) {
      unfinished = episode;
    } else if (episode.role() == Role.ASSISTANT && !Steps.isStep(episode)) {
      unfinished = null;
    }
  }

  private List<ToolStep> lastStepsOutside(
      Collection<Episode> conversation, List<SentMessage> window) {
    Set<String> sentTurns = new HashSet<>();
    window.forEach(held -> sentTurns.add(held.turnId()));
    for (Episode request : said) {
      if (positionOf(request) == BROUGHT && !isOfUnfinishedTurn(request)) {
        sentTurns.add(request.turnId());
      }
    }
    List<ToolStep> outside =
        ToolStep.in(conversation).stream()
            .filter(step -> !sentTurns.contains(step.outcome().turnId()))
            .toList();
    return outside.subList(Math.max(0, outside.size() - MOST_STEPS), outside.size());
  }

  private void appendSteps(StringBuilder out) {
    if (lastSteps.isEmpty()) {
      return;
    }
    out.append("The last of the earlier steps of this run, which have been carried out:\n");
    for (int i = 0; i < lastSteps.size(); i++) {
      ToolStep step = lastSteps.get(i);
      String clause =
          i < lastSteps.size() - DETAILED_STEPS
              ? step.describe(BRIEF_CHARS, step.failed() ? BRIEF_CHARS : 0)
              : step.describe(DETAILED_CHARS, DETAILED_CHARS);
      out.append("- Step ").append(step.number()).append(": ");
      out.append(Block.escape(clause)).append('\n');
    }
    if (unfinished != null && endsInUnfinishedTurn()) {
      out.append("The run broke off there. A call that was under way may have taken effect.\n");
      if (Steps.isBreakOff(unfinished)) {
        out.append("- ").append(Block.escape(Clip.ends(unfinished.text(), 2 * DETAILED_CHARS)));
        out.append('\n');
      }
    }
  }

  private boolean endsInUnfinishedTurn() {
    return !lastSteps.isEmpty()
        && isOfUnfinishedTurn(lastSteps.get(lastSteps.size() - 1).outcome());
  }

  private boolean isOfUnfinishedTurn(Episode episode) {
    return unfinished != null && unfinished.turnId().equals(episode.turnId());
  }

  /** What a template brought may be anybody's words, unless it is the task of a run. */
  private boolean isUsersOwn(Episode message) {
    return !message.withoutFacts() || turnsWithSteps.contains(message.turnId());
  }

  private int positionOf(Episode message) {
    Integer position = turnPositions.get(message.turnId());
    return position != null ? position : textPositions.getOrDefault(message.text(), GONE);
  }

  private static void section(StringBuilder out, String heading, String text) {
    out.append(heading).append("\n- ").append(Block.escape(text)).append('\n');
  }
}
