package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.Weights.Basis.KEYWORDS;
import static dev.engram4j.internal.recall.Weights.Basis.PASSAGES;
import static dev.engram4j.internal.recall.Weights.Basis.TOKENS;

import dev.engram4j.internal.recall.StatementTable.Row;
import dev.engram4j.internal.recall.Weights.Basis;
import dev.engram4j.internal.text.Trait;
import java.util.List;
import java.util.function.ToDoubleBiFunction;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** One reason to think that a request needs a statement; docs/requests.md describes them. */
@SuppressWarnings("ImmutableEnumChecker") // The lambdas capture nothing.
public enum StatementSignal implements Weights.Weighted {
  MEANING(PASSAGES, StatementRanker::distinctCosine),
  PLAIN_MEANING(PASSAGES, StatementRanker::plainCosine),
  SIMILAR_WORDS(TOKENS, StatementRanker::similarWords),
  SAME_WORDS(KEYWORDS, StatementRanker::sameWords),
  SAME_AREA(KEYWORDS, StatementRanker::sameArea),
  ASIDE(PASSAGES, StatementRanker::aside),
  SAID_ALONE(KEYWORDS, StatementRanker::saidAlone),
  LASTING(row -> row.sentence().gist().lasting()),
  TELLS_CHANGE(row -> row.sentence().change()),
  TASTE(row -> flag(row, Trait.TASTE)),
  DENIAL(row -> flag(row, Trait.DENIAL)),
  TENTATIVE(row -> flag(row, Trait.TENTATIVE)),

  QUESTION(row -> row.asks() ? 1 : 0),
  /** It comes last, since the other signals choose the statements that it may follow. */
  FOLLOWS_MATCH(PASSAGES, StatementRanker::followsLeader);

  static final List<StatementSignal> ALL = List.of(values());
  static final Weights WEIGHTS = new Weights("statement-weights.tsv", ALL);

  private final Basis needs;
  private final ToDoubleBiFunction<StatementRanker, Row> measure;
  private final @Nullable ToDoubleFunction<Row> ofRowAlone;

  StatementSignal(Basis needs, ToDoubleBiFunction<StatementRanker, Row> measure) {
    this.needs = needs;
    this.measure = measure;
    this.ofRowAlone = null;
  }

  StatementSignal(ToDoubleFunction<Row> measure) {
    this.needs = KEYWORDS;
    this.measure = (ranker, row) -> measure.applyAsDouble(row);
    this.ofRowAlone = measure;
  }

  @Override
  public Basis needs() {
    return needs;
  }

  double of(StatementRanker ranker, Row row) {
    return measure.applyAsDouble(ranker, row);
  }

  /** Returns the weighted sum of the signals that depend on nothing but the statement. */
  static float prior(Row row) {
    double[] weights = WEIGHTS.of(PASSAGES);
    double sum = 0;
    for (int i = 0; i < weights.length; i++) {
      ToDoubleFunction<Row> measure = ALL.get(i).ofRowAlone;
      sum += measure == null ? 0 : weights[i] * measure.applyAsDouble(row);
    }
    return (float) sum;
  }

  private static double flag(Row row, Trait trait) {
    return row.sentence().has(trait) ? 1 : 0;
  }
}
