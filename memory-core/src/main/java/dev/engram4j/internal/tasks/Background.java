package dev.engram4j.internal.tasks;

import static java.util.Objects.requireNonNull;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.admin.NotesResult;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.internal.erase.Eraser;
import dev.engram4j.internal.erase.ErasureSweeper;
import dev.engram4j.internal.erase.Leftovers;
import dev.engram4j.internal.erase.Requests;
import dev.engram4j.internal.facts.ModelExtractor;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.memory.Proposals;
import dev.engram4j.internal.memory.Settings;
import dev.engram4j.internal.support.Daemons;
import dev.engram4j.internal.support.Listeners;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.internal.support.TimeLimit;
import dev.engram4j.spi.FactExtractor;
import dev.engram4j.spi.LanguageModel;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/**
 * The background tasks that the settings call for. Each runs in a {@link TaskRunner} of its own, so
 * that a slow model holds up no indexing.
 */
public final class Background {

  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, Daemons.named("timer"));
  private final Map<Task, TaskRunner> runners = new LinkedHashMap<>();

  private final RecallCounts counts = new RecallCounts();

  /** The tasks that give messages their notes, in order; none unless a model takes notes. */
  private final List<Task> noting = new ArrayList<>();

  private final OwnerCache owners;
  private final Settings settings;
  private final @Nullable Summaries summaries;
  private final @Nullable Indexing indexing;

  /**
   * Sets the tasks up.
   *
   * @param vectors null if there is no embedder
   * @param threads used unless the application has given an executor
   */
  public Background(
      OwnerCache owners,
      Settings settings,
      Proposals proposals,
      Eraser eraser,
      Requests requests,
      @Nullable VectorWriter vectors,
      TimeLimit limit,
      Executor threads) {
    this.owners = owners;
    this.settings = settings;
    Clock clock = settings.clock();
    Claims claims = new Claims(clock);
    LanguageModel model =
        settings.model() == null ? null : counted(settings.model(), settings.listeners(), limit);
    summaries = model == null ? null : new Summaries(model, claims, settings::redact, clock);
    indexing = vectors == null ? null : new Indexing(vectors, claims);

    // A flush runs them in this order, so those that make work for others come first.
    List<Task> tasks = new ArrayList<>();

    FactExtractor own = settings.extractor();
    if (settings.extractFacts() && own != null) {
      FactExtractor limited =
          (episodes, known) -> limit.call("The fact extractor", () -> own.extract(episodes, known));
      tasks.add(
          new Extraction(new Reader.OfApplication(limited), proposals, requests, claims, clock));
    } else if (settings.extractFacts() && model != null) {
      EarlierNotes earlier = new EarlierNotes(vectors == null ? null : vectors.embeddings());
      noting.add(
          new Extraction(
              new Reader.OfModel(extractor(model), earlier), proposals, requests, claims, clock));
      if (settings.history().tokensPerDay() > 0) {
        Allowance allowance = new Allowance(settings.history(), clock);
        noting.add(
            new HistoryReading(
                extractor(allowance.charging(model)),
                earlier,
                proposals,
                allowance,
                claims,
                settings.listeners()));
      }
      tasks.addAll(noting);
    }
    Optional.ofNullable(summaries).ifPresent(tasks::add);
    if (settings.retention() != null
        || settings.eraseAfter() != null
        || settings.eraseOnRequest()) {
      tasks.add(new Expiring(owners, settings, eraser, claims, counts));
    }
    Optional.ofNullable(indexing).ifPresent(tasks::add);
    Optional.ofNullable(vectors)
        .map(writer -> new Waking(owners, writer.embeddings(), writer.turns()))
        .ifPresent(tasks::add);
    tasks.addAll(
        List.of(
            new ErasureSweeper(),
            new Leftovers(),
            counts,
            new Checkpointing(settings.pace(), new SegmentWriter(vectors), clock)));

    timer.setRemoveOnCancelPolicy(true);
    Executor executor = Objects.requireNonNullElse(settings.executor(), threads);
    tasks.forEach(
        task ->
            runners.put(task, new TaskRunner(task, owners, executor, timer, settings.listeners())));
  }

  /** Starts the work that belongs to no owner. Call it once the cache is connected. */
  public void start() {
    if (settings.eraseAfter() != null) {
      consider(owners.of(Expiring.JOURNAL));
    }
  }

  /** Claims the indexing of a commit's items within that commit, which saves a write. */
  public void claimIndexing(OwnerState state, CommitBuilder change) {
    if (indexing != null) {
      indexing.claimWith(state, change);
    }
  }

  /** Summarises a conversation on this thread. */
  public Optional<EpisodicEntry> summarize(MemoryScope conversation) {
    if (summaries == null) {
      throw new IllegalStateException("A summary needs a model. Give one to EngramBuilder.model.");
    }
    return summaries.summarize(
        owners.settled(conversation), Scopes.requireConversation(conversation));
  }

  /** Has the model read the messages without notes in some journals, on this thread. */
  public NotesResult takeNotes(List<String> journals, ProgressListener listener) {
    if (noting.isEmpty()) {
      throw new IllegalStateException(
          "Notes need a model that extracts facts. Give one to EngramBuilder.model, and no extractor.");
    }
    List<TaskRunner> reading =
        noting.stream().map(task -> requireNonNull(runners.get(task))).toList();
    return new NoteWalk(owners, reading, runners.get(indexing)).over(journals, listener);
  }

  /** Queues whatever work an owner has. No lock of the owner's may be held. */
  public void consider(OwnerJournal journal) {
    runners.values().forEach(runner -> runner.consider(journal));
  }

  /**
   * Counts a recall of each serial. The first of a batch has it saved later, and wakes no thread
   * now.
   */
  public void count(MemoryScope owner, List<Long> serials) {
    if (counts.add(owner, serials)) {
      requireNonNull(runners.get(counts)).defer(owner, RecallCounts.INTERVAL);
    }
  }

  /** Does all the work that is known. One task's failure is thrown once the others have run. */
  public void flush() {
    RuntimeException failure = null;
    for (TaskRunner runner : runners.values()) {
      try {
        runner.flush();
      } catch (RuntimeException e) {
        failure = failure == null ? e : failure;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  /** Gives the tasks this long in all to finish, the last task first, and stops. */
  public void close(Duration grace) {
    long deadline = System.nanoTime() + grace.toNanos();
    Deque<TaskRunner> open = new ArrayDeque<>(runners.values());
    try {
      while (!open.isEmpty()) {
        open.removeLast().close(deadline);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      timer.shutdownNow();
    }
  }

  private ModelExtractor extractor(LanguageModel model) {
    return new ModelExtractor(
        model,
        settings.keyRules().definitions(),
        settings.extractionInstructions(),
        settings::redact);
  }

  private static LanguageModel counted(LanguageModel model, Listeners listeners, TimeLimit limit) {
    return (instructions, input) -> {
      LanguageModel.Reply reply =
          limit.call("The model", () -> model.complete(instructions, input));
      listeners.tell(listener -> listener.modelCalled(reply.inputTokens(), reply.outputTokens()));
      return reply;
    };
  }
}
