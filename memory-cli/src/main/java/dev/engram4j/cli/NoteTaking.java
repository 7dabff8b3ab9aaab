package dev.engram4j.cli;

import dev.engram4j.EngramBuilder;
import dev.engram4j.admin.NotesResult;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.cli.internal.Counts;
import dev.engram4j.cli.internal.importing.Progress;
import dev.engram4j.cli.internal.model.ModelException;
import dev.engram4j.cli.internal.model.RemoteModel;
import java.util.Locale;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One run of a model over the stored messages that have no notes. */
final class NoteTaking {
  /**
   * The memory sets a batch aside after three failures. If the next one fares no better, the model
   * is at fault and not the messages.
   */
  private static final int MAX_FAILURES_IN_A_ROW = 6;

  private final RemoteModel model;
  private final long maxTokens;
  private final Terminal terminal;

  private long read;
  private long left;
  private int failuresInARow;
  private @Nullable RuntimeException lastFailure;

  NoteTaking(RemoteModel model, long maxTokens, Terminal terminal) {
    this.model = model;
    this.maxTokens = maxTokens;
    this.terminal = terminal;
  }

  /**
   * Gives a memory the model and the cap. It gets no background threads, which would have the model
   * summarise every owner's conversations, beyond the cap.
   */
  EngramBuilder configure(EngramBuilder builder) {
    return builder
        .model(model)
        .notesOnHistory(1, maxTokens)
        .executor(
            work -> {
              throw new RejectedExecutionException();
            });
  }

  /** Runs a job that takes notes, gives a closing line, and returns false if the model failed. */
  boolean run(Function<ProgressListener, NotesResult> job, Consumer<String> closingLine) {
    try (Progress bar = terminal.progressBar()) {
      while (!walk(job, bar) && failuresInARow < MAX_FAILURES_IN_A_ROW) {
        // Nothing is read twice, so each walk goes on where the last one failed.
      }
    }
    closingLine.accept(
        String.format(
            Locale.ROOT,
            "The model read %s, and %,d %s left. That took %s and %s.",
            Counts.of(read, "message"),
            left,
            left == 1 ? "is" : "are",
            Counts.of(model.calls(), "call"),
            Counts.of(model.tokens(), "token")));
    if (left == 0) {
      return true;
    } else if (lastFailure == null || model.tokens() >= maxTokens) {
      terminal.warn("Run `engram4j notes` to go on with the rest.");
      return true;
    }
    terminal.warn("The model failed. " + lastFailure.getMessage());
    terminal.warn("The messages are stored, and `engram4j notes` goes on from here.");
    return false;
  }

  /** Returns false if a batch failed and others may do better. */
  private boolean walk(Function<ProgressListener, NotesResult> job, Progress bar) {
    var position = new Position(bar);
    try {
      var result = job.apply(position);
      read += result.read();
      left = result.left();
      return true;
    } catch (ModelException e) {
      failed(e, position);
      return e.kind() != ModelException.Kind.OF_PROMPT;
    } catch (IllegalStateException unusableReply) {
      failed(unusableReply, position);
      return false;
    }
  }

  private void failed(RuntimeException failure, Position position) {
    lastFailure = failure;
    failuresInARow = position.done > 0 ? 1 : failuresInARow + 1;
    read += position.done;
    left = position.total - position.done;
  }

  /** How far a walk has come, which is in messages once the model is being called. */
  private static final class Position implements ProgressListener {
    private final Progress bar;
    private long done;
    private long total;

    Position(Progress bar) {
      this.bar = bar;
    }

    @Override
    public void progressed(String stage, long done, long total) {
      this.done = done;
      this.total = total;
      bar.progressed(stage, done, total);
    }
  }
}
