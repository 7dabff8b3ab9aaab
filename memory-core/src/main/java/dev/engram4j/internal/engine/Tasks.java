package dev.engram4j.internal.engine;

import dev.engram4j.internal.erase.BulkErasure;
import dev.engram4j.internal.erase.Eraser;
import dev.engram4j.internal.erase.ErasureSweeper;
import dev.engram4j.internal.facts.ModelExtractor;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.memory.Proposals;
import dev.engram4j.internal.memory.Recorder;
import dev.engram4j.internal.support.Listeners;
import dev.engram4j.internal.support.TimeLimit;
import dev.engram4j.internal.tasks.Claims;
import dev.engram4j.internal.tasks.DeadlineSweep;
import dev.engram4j.internal.tasks.Extraction;
import dev.engram4j.internal.tasks.Indexing;
import dev.engram4j.internal.tasks.Outlining;
import dev.engram4j.internal.tasks.RecallCounts;
import dev.engram4j.internal.tasks.RequestErasure;
import dev.engram4j.internal.tasks.Retention;
import dev.engram4j.internal.tasks.Summaries;
import dev.engram4j.internal.tasks.VectorWriter;
import dev.engram4j.spi.FactExtractor;
import dev.engram4j.spi.LanguageModel;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The background tasks that an engine's settings call for. One that is not called for is null. */
record Tasks(
    @Nullable Extraction extraction,
    @Nullable Summaries summaries,
    @Nullable Retention retention,
    @Nullable RequestErasure requests,
    @Nullable DeadlineSweep deadline,
    @Nullable Indexing indexing,
    RecallCounts counts,
    Outlining outlining) {
  private static final int TURNS_PER_MODEL_CALL = 4;

  static Tasks of(
      Settings settings,
      Proposals proposals,
      Eraser eraser,
      Claims claims,
      @Nullable VectorWriter vectors,
      TimeLimit limit,
      OwnerCache owners,
      BulkErasure bulk) {
    RecallCounts counts = new RecallCounts();
    LanguageModel model =
        settings.model() == null ? null : counted(settings.model(), settings.listeners(), limit);
    Settings.RetentionRule rule = settings.retention();
    Summaries summaries =
        model == null
            ? null
            : new Summaries(model, claims, eraser, settings.capture()::redact, settings.clock());
    return new Tasks(
        extraction(settings, model, proposals, claims, limit),
        summaries,
        rule == null
            ? null
            : new Retention(rule.age(), rule.importance(), eraser, counts, settings.clock()),
        settings.eraseOnRequest() ? new RequestErasure(eraser) : null,
        settings.eraseAfter() == null
            ? null
            : new DeadlineSweep(owners, bulk, claims, settings.eraseAfter(), settings.clock()),
        vectors == null ? null : new Indexing(vectors, claims),
        counts,
        new Outlining(settings.clock()));
  }

  /** Returns the tasks, with those that make work for others first. */
  List<Task> inOrder() {
    return Stream.<@Nullable Task>of(
            requests,
            deadline,
            extraction,
            summaries,
            retention,
            indexing,
            new ErasureSweeper(),
            counts,
            outlining)
        .filter(Objects::nonNull)
        .toList();
  }

  private static @Nullable Extraction extraction(
      Settings settings,
      @Nullable LanguageModel model,
      Proposals proposals,
      Claims claims,
      TimeLimit limit) {
    FactExtractor own = settings.extractor();
    if (settings.extractFacts() && own != null) {
      FactExtractor limited =
          (episodes, known) -> limit.call("The fact extractor", () -> own.extract(episodes, known));
      return new Extraction(limited, 1, proposals, claims, settings.clock());
    }
    if (settings.extractFacts() && model != null) {
      FactExtractor extractor =
          new ModelExtractor(
              model, settings.keyRules().definitions(), settings.extractionInstructions());
      return new Extraction(extractor, TURNS_PER_MODEL_CALL, proposals, claims, settings.clock());
    }
    return null;
  }

  Recorder.FactsFrom factsFrom(Settings settings) {
    if (extraction != null) {
      return Recorder.FactsFrom.BACKGROUND;
    }
    return settings.extractFacts() ? Recorder.FactsFrom.LOCAL : Recorder.FactsFrom.NOWHERE;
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
