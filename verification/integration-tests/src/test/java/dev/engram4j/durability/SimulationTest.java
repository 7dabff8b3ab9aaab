package dev.engram4j.durability;

import dev.engram4j.internal.store.Stores;
import dev.engram4j.testing.TestStore;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code -Dengram4j.seeds=1000} runs more seeds, and {@code -Dengram4j.seed=7,9} replays some. */
class SimulationTest {
  private static final PrintStream LOG = System.err;

  /**
   * Every injected fault is logged with its stack trace, and a failing seed tells its own story.
   */
  @BeforeAll
  static void silenceTheLog() {
    System.setErr(new PrintStream(OutputStream.nullOutputStream()));
  }

  @AfterAll
  static void restoreTheLog() {
    System.setErr(LOG);
  }

  static LongStream seeds() {
    return seeds(25);
  }

  static LongStream seeds(long byDefault) {
    String chosen = System.getProperty("engram4j.seed");
    return chosen != null
        ? Stream.of(chosen.split(",")).mapToLong(Long::parseLong)
        : LongStream.range(0, Long.getLong("engram4j.seeds", byDefault));
  }

  @ParameterizedTest
  @MethodSource("seeds()")
  void threeInstancesUnderFaultsMatchAPlainModel(long seed) {
    Simulation.run(Stores::inMemory, seed);
  }

  @ParameterizedTest
  @EnumSource
  void theyMatchItOnARealStoreToo(TestStore kind, @TempDir Path folder) {
    Simulation.run(() -> kind.openFresh(folder), kind.name().length());
  }
}
