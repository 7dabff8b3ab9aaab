package dev.engram4j.benchmarks.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodeKind;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.benchmarks.speed.ChatText.Message;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.onnx.allminilml6v2.AllMiniLmL6V2EmbeddingModel;
import java.util.List;

/** Many writes in a row, with the real embedder behind them. */
final class Writing {
  private static final int TIMED_ROUNDS = 3;
  private static final int CONVERSATION_MESSAGES = 20;

  /** A step may take this many times as long as it does with no embedder to share the cores. */
  private static final int EMBEDDER_DRAG = 2;

  private Writing() {}

  static void importing(int count, Fixtures fixtures, Report report) {
    report.heading("Importing %,d short messages into SQLite, until all are indexed", count);
    EmbeddingModel stockModel = new AllMiniLmL6V2EmbeddingModel();
    List<Message> messages = fixtures.text().shortMessages(count);
    List<TextSegment> segments = messages.stream().map(m -> TextSegment.from(m.text())).toList();
    Samples peer = new Samples();
    Samples ours = new Samples();

    for (int round = 0; round <= TIMED_ROUNDS; round++) {
      long embedding = Samples.time(() -> stockModel.embedAll(segments));
      try (Engram memory = Fixtures.strict(fixtures.emptyStore()).build()) {
        long importing =
            Samples.time(
                () -> {
                  Fixtures.fill(memory, Fixtures.OWNER, messages, CONVERSATION_MESSAGES);
                  memory.flush();
                });
        if (round > 0) {
          peer.add(embedding);
          ours.add(importing);
        }
      }
    }
    report.figure("LangChain4j's embedAll, messages a second", count * 1_000.0 / peer.p50());
    report.figure("Engram4j, messages a second", count * 1_000.0 / ours.p50());
    report.atLeast("share of the stock speed", peer.p50() / ours.p50(), 1.2);
  }

  static void burst(int count, Fixtures fixtures, Report report) {
    report.heading("A burst of %,d agent steps on SQLite, each a commit", count);
    List<String> steps = fixtures.text().messages(0, count).stream().map(Message::text).toList();
    Samples bare = new Samples();
    Samples keywordOnly = new Samples();
    Samples ours = new Samples();
    Samples indexed = new Samples();

    for (int round = 0; round <= TIMED_ROUNDS; round++) {
      long appended = timeToAppend(fixtures.emptyStore(), steps);
      long plain = record(Fixtures.strict(fixtures.emptyStore()).keywordOnly(), steps, false);
      long accepted = record(Fixtures.strict(fixtures.emptyStore()), steps, false);
      if (round > 0) {
        bare.add(appended / count);
        keywordOnly.add(plain / count);
        ours.add(accepted / count);
      }
    }
    List<String> some = steps.subList(0, Math.min(count, 200));
    indexed.add(record(Fixtures.strict(fixtures.emptyStore()), some, true) / some.size());

    report.figure("ms a step: the store's bare append", bare.p50());
    report.figure("ms a step: accepted, with no embedder", keywordOnly.p50());
    report.figure("ms a step: accepted", ours.p50());
    report.figure("ms a step: accepted and embedded", indexed.p50());
    report.atMost("times the cost with no embedder", ours.p50() / keywordOnly.p50(), EMBEDDER_DRAG);
  }

  private static long record(EngramBuilder builder, List<String> steps, boolean untilIndexed) {
    MemoryScope run = Fixtures.OWNER.agent("worker").conversation("run");
    try (Engram memory = builder.build()) {
      return Samples.time(
          () -> {
            for (String step : steps) {
              memory.record(run, EpisodeDraft.of(Role.TOOL, step).kind(EpisodeKind.OUTCOME));
            }
            if (untilIndexed) {
              memory.flush();
            }
          });
    }
  }

  private static long timeToAppend(String file, List<String> steps) {
    try (Store store = Stores.open(file, StoreOptions.defaults())) {
      return Samples.time(
          () -> {
            for (int i = 0; i < steps.size(); i++) {
              store.append("burst", i + 1L, steps.get(i).getBytes(UTF_8));
            }
          });
    }
  }
}
