package dev.engram4j.benchmarks.recall;

import dev.engram4j.Engram;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.Query;
import dev.engram4j.Recollection;
import dev.engram4j.benchmarks.CachingEmbedder;
import dev.engram4j.internal.support.Resources;
import dev.engram4j.spi.Embedder;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Measures recall through the public API with the shipped defaults, beside two peers. */
public final class RecallBenchmark {
  private static final String USAGE =
      "usage: recall [--no-facts] [--no-peers] [locomo] [longmemeval] [beam] [updates]";
  private static final String UPDATES = "updates";
  private static final Set<String> OPTIONS = Set.of("--no-facts", "--no-peers");
  private static final int LIMIT = 10;
  private static final int BUDGET = 2_500;

  private final Embedder embedder;
  private final boolean extractFacts;
  private final Table bySet = new Table("Evidence recall@10");
  private final Table byCategory = new Table("Category");
  private final Table byDefault = new Table("Default profile");

  private RecallBenchmark(Embedder embedder, boolean extractFacts) {
    this.embedder = embedder;
    this.extractFacts = extractFacts;
  }

  /** Takes options and the parts to run, by default all. */
  public static void main(String[] arguments) {
    List<String> given = List.of(arguments);
    List<String> parts = given.stream().filter(word -> !OPTIONS.contains(word)).toList();
    if (!parts.stream().allMatch(part -> part.equals(UPDATES) || History.SETS.contains(part))) {
      System.err.println(USAGE);
      System.exit(2);
    }
    List<String> sets =
        History.SETS.stream().filter(s -> parts.isEmpty() || parts.contains(s)).toList();
    try (CachingEmbedder embedder = new CachingEmbedder()) {
      RecallBenchmark benchmark = new RecallBenchmark(embedder, !given.contains("--no-facts"));
      sets.forEach(benchmark::measureEngram);
      if (!given.contains("--no-peers")) {
        benchmark.measurePeers(sets);
      }
      if (!sets.isEmpty()) {
        System.out.println("These sets are subsets: scores do not compare with published ones.\n");
        System.out.println(
            benchmark.bySet + "\n" + benchmark.byCategory + "\n" + benchmark.byDefault);
      }
      if (parts.isEmpty() || parts.contains(UPDATES)) {
        System.out.println(Updates.measure(benchmark::open));
      }
    }
  }

  private Engram open() {
    return Engram.builder().inMemory().embedder(embedder).extractFacts(extractFacts).build();
  }

  private void measureEngram(String set) {
    for (History history : History.ofSet(set)) {
      System.err.println(set + ": " + history.user());
      try (Engram memory = open()) {
        history.recordIn(memory);
        for (LabelledQuestion question : history.questions()) {
          Query query = Query.of(question.text()).at(question.time()).uncounted();
          Recollection ten = memory.recall(history.scope(), query.limit(LIMIT).budget(BUDGET));
          tally("Engram4j", set, question, ids(ten));
          Recollection usual = memory.recall(history.scope(), query);
          byDefault.add("Evidence recall@5", set, question.recallOf(ids(usual)));
          byDefault.add("Tokens in the block", set, usual.tokens());
          byDefault.add(
              "Questions that recall no episode", set, usual.episodes().isEmpty() ? 1 : 0);
        }
        // The users of the other sets ask such questions themselves.
        if (set.equals("locomo")) {
          askUnrelated(memory, history, set);
        }
      }
    }
  }

  private void askUnrelated(Engram memory, History history, String set) {
    Instant now =
        history.messages().stream().map(Message::time).max(Comparator.naturalOrder()).get();
    for (String text : Resources.lines(RecallBenchmark.class, "unrelated.txt")) {
      Recollection found = memory.recall(history.scope(), Query.of(text).at(now).uncounted());
      byDefault.add(
          "Unrelated questions that recall none", set, found.episodes().isEmpty() ? 1 : 0);
    }
  }

  private void measurePeers(List<String> sets) {
    try (StockRetriever stock = new StockRetriever()) {
      for (String set : sets) {
        for (History history : History.ofSet(set)) {
          System.err.println(set + ", peers: " + history.user());
          Function<String, List<String>> vectors = stock.over(history, LIMIT);
          Function<String, List<String>> keywords = Bm25.over(history, LIMIT);
          for (LabelledQuestion question : history.questions()) {
            tally("LangChain4j", set, question, vectors.apply(question.text()));
            tally("BM25", set, question, keywords.apply(question.text()));
          }
        }
      }
    }
  }

  private void tally(String ranker, String set, LabelledQuestion question, List<String> ids) {
    bySet.add(ranker, set, question.recallOf(ids));
    byCategory.add(set + ": " + question.category(), ranker, question.recallOf(ids));
  }

  private static List<String> ids(Recollection found) {
    return found.episodes().stream().map(EpisodicEntry::id).toList();
  }
}
