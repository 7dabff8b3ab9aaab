package dev.engram4j.benchmarks.recall;

import dev.engram4j.internal.recall.SignalRow;
import dev.engram4j.internal.recall.StatementSignal;
import dev.engram4j.internal.recall.Weights.Basis;
import dev.engram4j.spi.Embedder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Turns the requests into examples for the weights of statements.
 *
 * <p>The needed statements were planted, so they nearly always stand apart from their conversation
 * and mostly fill their message, which real ones do less often. Each therefore also makes an
 * example in which it has the surroundings of another statement, chosen at random. A share of those
 * is fitted to, and all are scored.
 */
final class StatementTrainer {
  private static final int EVERY_STATEMENT = 2_000;
  private static final int BLENDED_ONE_IN = 5;

  /** What is left of the default budget for statements, and what a line's date and label take. */
  private static final int TOKENS = 700;

  private static final int TOKENS_A_LINE = 5;

  private static final List<StatementSignal> SIGNALS = List.of(StatementSignal.values());
  private static final List<StatementSignal> OF_SURROUNDINGS =
      List.of(StatementSignal.ASIDE, StatementSignal.SAID_ALONE);

  private StatementTrainer() {}

  static List<Example> examples(Embedder embedder, Basis basis, int folds) {
    List<Request> requests = Request.all();
    List<Example> examples = new ArrayList<>();
    Random random = new Random(0);
    int user = 0;
    for (History history : History.in("requests")) {
      IndexedHistory indexed = new IndexedHistory(history, embedder, basis);
      int fold = user++ % folds;
      for (Request request : requests) {
        if (request.user().equals(history.user())) {
          List<SignalRow> rows =
              SignalRow.ofStatements(
                  indexed.question(request.text(), request.time()),
                  indexed.corpus(),
                  EVERY_STATEMENT);
          int needed = neededAmong(rows, request.needs());
          examples.add(example("as planted", fold, true, rows, needed));
          SignalRow other = rows.get(random.nextInt(rows.size()));
          boolean isFitted = random.nextInt(BLENDED_ONE_IN) == 0;
          examples.add(example("blended in", fold, isFitted, blended(rows, needed, other), needed));
        }
      }
    }
    return examples;
  }

  /** Returns the index of the row that has most of a statement, or -1. */
  private static int neededAmong(List<SignalRow> rows, Request.Said needs) {
    return IntStream.range(0, rows.size())
        .filter(i -> rows.get(i).episode().id().equals(needs.messageId()))
        .filter(i -> needs.sharedWith(rows.get(i).text()) * 3 >= needs.stems().size())
        .boxed()
        .max(Comparator.comparingLong(i -> needs.sharedWith(rows.get(i).text())))
        .orElse(-1);
  }

  private static List<SignalRow> blended(List<SignalRow> rows, int needed, SignalRow other) {
    List<SignalRow> changed = new ArrayList<>(rows);
    if (needed >= 0) {
      SignalRow row = rows.get(needed);
      List<Double> values = new ArrayList<>(row.values());
      OF_SURROUNDINGS.stream()
          .map(SIGNALS::indexOf)
          .forEach(s -> values.set(s, other.values().get(s)));
      changed.set(needed, new SignalRow(row.episode(), row.text(), values, row.boost()));
    }
    return changed;
  }

  private static Example example(
      String set, int fold, boolean isFitted, List<SignalRow> rows, int needed) {
    return Example.of(
        set,
        fold,
        isFitted,
        rows,
        i -> i == needed,
        1,
        row -> (double) (RequestBenchmark.tokens(row.text()) + TOKENS_A_LINE) / TOKENS);
  }
}
