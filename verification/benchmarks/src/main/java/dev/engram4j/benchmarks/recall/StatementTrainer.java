package dev.engram4j.benchmarks.recall;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.recall.Signal;
import dev.engram4j.internal.recall.SignalRow;
import dev.engram4j.internal.recall.Weights.Basis;
import dev.engram4j.spi.Embedder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Turns the requests and the dialogues into examples for the weights of statements.
 *
 * <p>The requests' statements were planted, so they nearly always stand apart from their
 * conversation and mostly fill their message, which real ones do less often. Each therefore also
 * makes an example in which it has the surroundings of another statement, chosen at random. A share
 * of those is fitted to, and all are scored.
 */
final class StatementTrainer {
  private static final int SHORTLIST = 400;
  private static final int BLENDED_ONE_IN = 8;

  /** What a usual block spends on statements, and what a line's date and label take. */
  private static final int TOKENS = 450;

  private static final int TOKENS_A_LINE = 5;

  private static final List<Signal> SIGNALS = List.of(Signal.values());
  private static final List<Signal> OF_SURROUNDINGS = List.of(Signal.ASIDE, Signal.SAID_ALONE);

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
                  indexed.question(request.text(), request.time()), indexed.corpus(), SHORTLIST);
          int needed = neededAmong(rows, request.needs());
          examples.add(example("as planted", fold, true, rows, needed));
          SignalRow other = rows.get(random.nextInt(rows.size()));
          boolean isFitted = random.nextInt(BLENDED_ONE_IN) == 0;
          examples.add(example("blended in", fold, isFitted, blended(rows, needed, other), needed));
        }
      }
    }
    for (Dialogue dialogue : Dialogue.all()) {
      addExamples(
          dialogue,
          new IndexedHistory(MemoryScope.user(dialogue.user()), embedder, basis),
          user++ % folds,
          examples);
    }
    return examples;
  }

  /** Adds an example for each turn that needs something. Each need counts by its best row. */
  private static void addExamples(
      Dialogue dialogue, IndexedHistory indexed, int fold, List<Example> examples) {
    for (Dialogue.Line line : dialogue.lines()) {
      Message message = line.message();
      List<Dialogue.Need> needs = line.needs().orElse(List.of());
      if (!needs.isEmpty()) {
        List<SignalRow> rows =
            SignalRow.ofStatements(
                indexed.question(dialogue.scopeOf(message), message.text(), message.time()),
                indexed.corpus(),
                SHORTLIST);
        List<Integer> best =
            needs.stream()
                .map(
                    need ->
                        IntStream.range(0, rows.size())
                            .filter(i -> need.isIn(rows.get(i).text()))
                            .findFirst()
                            .orElse(-1))
                .toList();
        int missed = Collections.frequency(best, -1);
        int listed = (int) best.stream().filter(i -> i >= 0).distinct().count();
        String set = needs.get(0).isPhrase() ? "preferences" : "follow-ups";
        examples.add(
            Example.of(
                set, fold, true, rows, best::contains, listed + missed, StatementTrainer::cost));
      }
      indexed.add(message);
    }
  }

  private static double cost(SignalRow row) {
    return (double) (RequestBenchmark.tokens(row.text()) + TOKENS_A_LINE) / TOKENS;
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
    return Example.of(set, fold, isFitted, rows, i -> i == needed, 1, StatementTrainer::cost);
  }
}
