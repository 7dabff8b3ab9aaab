package dev.engram4j.benchmarks.recall;

import dev.engram4j.Engram;
import dev.engram4j.Query;
import dev.engram4j.Recollection;
import dev.engram4j.benchmarks.CachingEmbedder;
import dev.engram4j.benchmarks.recall.Request.Said;
import dev.engram4j.internal.support.Resources;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Measures how often the default block carries the statement that a request needs, beside
 * LangChain4j's retriever filling a budget of about that size, and what impersonal messages cost.
 */
public final class RequestBenchmark {
  private static final int PEER_TOKENS = 600;

  private final List<Request> requests = Request.all();
  private final Table carried = new Table("Requests");
  private final Table impersonal = new Table("Impersonal messages");

  RequestBenchmark() {}

  /** Takes {@code --no-peers} or nothing. */
  public static void main(String[] arguments) {
    if (!List.of("--no-peers").containsAll(List.of(arguments))) {
      System.err.println("usage: requests [--no-peers]");
      System.exit(2);
    }
    RequestBenchmark benchmark = new RequestBenchmark();
    List<History> histories = History.in("requests");
    try (CachingEmbedder embedder = new CachingEmbedder()) {
      for (History history : histories) {
        System.err.println(history.user());
        try (Engram memory = Engram.builder().inMemory().embedder(embedder).build()) {
          history.recordIn(memory);
          benchmark.measure("Engram4j", history, memory);
        }
      }
    }
    if (arguments.length == 0) {
      try (StockRetriever stock = new StockRetriever()) {
        histories.forEach(history -> benchmark.measurePeer(history, stock));
      }
    }
    System.out.println("The statements were planted: this compares designs, not rates in use.\n");
    System.out.println(benchmark);
  }

  /** Tallies the requests of a history that a memory holds, in a column. */
  void measure(String who, History history, Engram memory) {
    for (Request request : requestsOf(history)) {
      Query query = Query.of(request.text()).at(request.time()).uncounted();
      Recollection found = memory.recall(history.scope(), query);
      tally(who, request, said -> carries(found, said), found.tokens());
    }
    Instant now = requestsOf(history).get(0).time();
    for (String kind : List.of("unrelated", "greetings")) {
      for (String text : Resources.lines(RequestBenchmark.class, kind + ".txt")) {
        Recollection found = memory.recall(history.scope(), Query.of(text).at(now).uncounted());
        impersonal.add("Recall no episode: " + kind, who, found.episodes().isEmpty() ? 1 : 0);
        impersonal.add("Tokens in the block: " + kind, who, found.tokens());
      }
    }
  }

  private static boolean carries(Recollection found, Said said) {
    return said.isIn(found.asPrompt())
        || found.facts().stream()
            .anyMatch(
                f -> f.episodeIds().contains(said.messageId()) && said.sharedWith(f.text()) >= 2);
  }

  private void measurePeer(History history, StockRetriever stock) {
    System.err.println("LangChain4j: " + history.user());
    Function<String, String> retriever = stock.filling(history, PEER_TOKENS);
    for (Request request : requestsOf(history)) {
      String block = retriever.apply(request.text());
      tally("LangChain4j", request, said -> said.isIn(block), tokens(block));
    }
  }

  private List<Request> requestsOf(History history) {
    return requests.stream().filter(request -> request.user().equals(history.user())).toList();
  }

  private void tally(String who, Request request, Predicate<Said> isCarried, int tokens) {
    boolean has = isCarried.test(request.needs());
    carried.add("Carried", who, has ? 1 : 0);
    carried.add("Tokens in the block", who, tokens);
    carried.add("Carried: " + request.category(), who, has ? 1 : 0);
    request
        .replaces()
        .ifPresent(old -> carried.add("Stale alone", who, !has && isCarried.test(old) ? 1 : 0));
  }

  @Override
  public String toString() {
    return carried + "\n" + impersonal;
  }

  /** Counts as the library does by default. */
  static int tokens(String text) {
    return (text.getBytes(StandardCharsets.UTF_8).length + 3) / 4;
  }
}
