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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/** Erasing many small owners on SQLite, beside the first release's {@code eraseTenant}. */
final class Erasing {
  private static final String TENANT = "tenant";
  private static final int DISTINCT_TURNS = 200;
  private static final int ROUNDS = 3;
  private static final double TARGET = 5;

  private Erasing() {}

  /** Times {@code eraseTenant} on a store. It uses only what the first release's API has. */
  public static final class TenantErasure implements ToLongFunction<String> {
    @Override
    public long applyAsLong(String store) {
      return time(store, memory -> memory.eraseTenant(TENANT));
    }

    private static long time(String store, Consumer<Engram> erasure) {
      try (Engram memory = Engram.builder().store(store).keywordOnly().build()) {
        return Samples.time(() -> erasure.accept(memory));
      }
    }
  }

  static void run(int owners, Fixtures fixtures, Report report)
      throws IOException, ReflectiveOperationException {
    report.heading("Erasing %,d owners, each with a turn and its vectors", owners);
    Samples tenant = new Samples();
    Samples purge = new Samples();
    Samples released = new Samples();
    Map<Samples, ToLongFunction<String>> contenders = new LinkedHashMap<>();
    contenders.put(tenant, new TenantErasure());
    contenders.put(
        purge, store -> TenantErasure.time(store, memory -> memory.admin().purge(Instant.now())));
    Optional<String> classPath = fixtures.options().released();
    if (classPath.isPresent()) {
      contenders.put(released, OtherBuild.load(classPath.get(), TenantErasure.class));
    }

    for (int round = 0; round <= ROUNDS; round++) {
      for (Map.Entry<Samples, ToLongFunction<String>> contender : contenders.entrySet()) {
        String store = filledStore(owners, fixtures);
        long nanos = contender.getValue().applyAsLong(store);
        requireEmpty(store);
        Files.delete(Path.of(store));
        // The first round warms up.
        if (round > 0) {
          contender.getKey().add(nanos / owners);
        }
      }
    }

    report.time("eraseTenant, an owner", tenant);
    report.time("purge, an owner", purge);
    if (classPath.isEmpty()) {
      System.err.println("The target needs its peer. Give --released PATH.");
      return;
    }
    report.time("the first release's eraseTenant, an owner", released);
    report.atLeast("eraseTenant, times as fast", released.p50() / tenant.p50(), TARGET);
    report.atLeast("purge, times as fast", released.p50() / purge.p50(), TARGET);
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
