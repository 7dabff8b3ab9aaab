package dev.engram4j.internal.recall;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.embed.Area;
import dev.engram4j.internal.store.format.Episode;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Finds the statements that are on the very matter of a few words, whether private or not. */
public final class Nearest {
  private static final int SCANNED = 32;
  private static final int MOST = 3;

  /** The evidence from which a statement is on the matter, and what the same area adds to it. */
  private static final double ON_MATTER = 0.26;

  private static final double SAME_AREA = 0.2;

  /** The share of the best statement's evidence that another must have. */
  private static final double AS_NEAR = 0.9;

  private Nearest() {}

  /** Returns each statement's episode and words, the nearest first. */
  public static List<Map.Entry<Episode, String>> to(ParsedQuery query, Corpus corpus) {
    Match match = new Match(query, corpus);
    ToDoubleFunction<BlockCandidate> evidence =
        one ->
            Math.max(match.evidence(one), match.sentences.ofCues(one))
                + SAME_AREA * query.gist().shares(one.says().gist(), Area.ALL);
    List<BlockCandidate> found = match.sentences.statements(SCANNED);
    double least =
        Math.max(ON_MATTER, AS_NEAR * found.stream().mapToDouble(evidence).max().orElse(0));
    return found.stream()
        .filter(one -> evidence.applyAsDouble(one) >= least)
        .sorted(Comparator.comparingDouble(evidence).reversed())
        .limit(MOST)
        .map(
            one ->
                Map.entry(
                    match.table.episode(one.doc()),
                    requireNonNull(one.row()).range().of(match.table.episode(one.doc()).text())))
        .toList();
  }
}
