package dev.engram4j.benchmarks.speed;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** Erasing many small owners on SQLite. */
final class Erasing {
  private static final String TENANT = "tenant";
  private static final int DISTINCT_TURNS = 200;
  private static final int ROUNDS = 3;

  private Erasing() {}

  static void run(int owners, Fixtures fixtures, Report report) throws IOException {
    report.heading("Erasing %,d owners, each with a turn and its vectors", owners);
    report.time(
        "eraseTenant, an owner", times(memory -> memory.eraseTenant(TENANT), owners, fixtures));
    report.time(
        "purge, an owner", times(memory -> memory.admin().purge(Instant.now()), owners, fixtures));
  }

  private static Samples times(Consumer<Engram> erasure, int owners, Fixtures fixtures)
      throws IOException {
    Samples times = new Samples();
    for (int round = 0; round <= ROUNDS; round++) {
      String store = filledStore(owners, fixtures);
      try (Engram memory = Engram.builder().store(store).keywordOnly().build()) {
        long nanos = Samples.time(() -> erasure.accept(memory));
        // The first round warms up.
        if (round > 0) {
          times.add(nanos / owners);
        }
      }
      requireEmpty(store);
      Files.delete(Path.of(store));
    }
    return times;
  }

  private static String filledStore(int owners, Fixtures fixtures) throws IOException {
    List<Exchange> turns = fixtures.text().exchanges(DISTINCT_TURNS);
    String store =
        fixtures.store(
            "tenant-" + owners,
            memory -> {
              for (int i = 0; i < owners; i++) {
                Exchange turn = turns.get(i % turns.size());
                MemoryScope owner = MemoryScope.user("user-" + i).tenant(TENANT);
                memory.record(owner.conversation("first"), turn.question(), turn.answer());
              }
            });
    // Otherwise a contender's first flush would pay for the copy.
    try (FileChannel file = FileChannel.open(Path.of(store), StandardOpenOption.WRITE)) {
      file.force(true);
    }
    return store;
  }

  private static void requireEmpty(String store) {
    try (Engram memory = Engram.builder().store(store).keywordOnly().build()) {
      if (!memory.admin().owners(1).items().isEmpty()) {
        throw new IllegalStateException("An erasure left an owner in " + store + ".");
      }
    }
  }
}
