package dev.engram4j.stubs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Locale;
import java.util.function.Consumer;

/** The conversation on which both adapters' use of the prompt cache is measured. */
public final class TwentyTurns {
  /** Long enough for a cache entry from the first turn on. */
  public static final String SYSTEM = "You plan trips, and answer in full sentences. ".repeat(100);

  private TwentyTurns() {}

  /** Asks twenty short questions, each of which gets an answer of about 600 characters. */
  public static void run(AnthropicStub stub, Consumer<String> ask) {
    stub.stopThinking(); // Stock memory would send thoughts back, and so have more to read.
    for (int day = 1; day <= 20; day++) {
      stub.willAnswer(("On day " + day + ", try the market by the harbour. ").repeat(14));
      ask.accept("Where can I eat on day " + day + " of the trip, and what should I order there?");
    }
  }

  /** Prints and returns the history that one run read from the cache, as a share of another's. */
  public static double shareOfStock(AnthropicStub ours, AnthropicStub stock) {
    long read = ours.historyReadFromCache();
    long readByStock = stock.historyReadFromCache();
    assertThat(readByStock).as("history that stock memory read from the cache").isPositive();
    double share = (double) read / readByStock;
    System.out.printf(
        Locale.ROOT,
        "Cached history: %,d of %,d characters, %.0f%%%n",
        read,
        readByStock,
        100 * share);
    return share;
  }
}
