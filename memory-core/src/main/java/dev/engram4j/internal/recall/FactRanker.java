package dev.engram4j.internal.recall;

import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.text.Range;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds one owner's facts that are pinned or bear on the question. A fact is a short sentence in
 * other words than the user's, and costs few tokens, so it needs less evidence than an episode.
 */
final class FactRanker {
  private static final double FLOOR_SHARE = 0.8;
  private static final int SHORTLIST = 80;
  private static final int SHORTLIST_OF_REQUEST = 24;
  private static final int MOST_UNPINNED = 24;
  private static final int MOST_UNPINNED_OF_REQUEST = 8;

  /** Turns evidence into the logarithm of a relevance, on about the scale of episodes. */
  private static final double STEEPNESS = 12;

  /**
   * The share of its evidence that a fact passes to the other values from its sentence. From "We
   * use Python and PostgreSQL", a match on one brings both.
   */
  private static final double SIBLING = 0.95;

  private static final double OVERVIEW_EVIDENCE = 0.5;

  private FactRanker() {}

  static List<RankedCandidate> search(Match match, LaterWords later) {
    List<WeighedFact> kept =
        match.inquiry.isOverview() ? forOverview(match) : relevantOrPinned(match);
    kept.sort(Comparator.comparingDouble(WeighedFact::evidence).reversed());

    List<RankedCandidate> found = new ArrayList<>();
    int most = match.inquiry.isSurelyRequest() ? MOST_UNPINNED_OF_REQUEST : MOST_UNPINNED;
    int unpinned = 0;
    for (WeighedFact one : kept) {
      if (one.fact().isPinned() || unpinned++ < most) {
        double log = STEEPNESS * one.evidence();
        BlockEntry line = new BlockEntry(one.fact(), null, 0, null, List.of());
        found.add(
            new RankedCandidate(
                Math.exp(log),
                () -> Map.of("evidence", log),
                match.boosts.of(one.fact()),
                line,
                new Range(0, one.fact().text().length()),
                false,
                List.of(),
                later.onFact(one.fact())));
      }
    }
    return found;
  }

  /**
   * All facts bear on an overview, each as much as it matters, and the newer first among equals.
   */
  private static List<WeighedFact> forOverview(Match match) {
    return match.corpus.facts().stream()
        .sorted(Fact.BY_TIME.reversed())
        .map(fact -> new WeighedFact(fact, OVERVIEW_EVIDENCE * fact.importance()))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private static List<WeighedFact> relevantOrPinned(Match match) {
    List<Fact> facts = match.corpus.facts();
    double least =
        match.inquiry.wantsMatches() ? FLOOR_SHARE * match.floor.bar() : Double.MAX_VALUE;
    double[] evidence =
        new FactMatch(match)
            .evidence(match.inquiry.isSurelyRequest() ? SHORTLIST_OF_REQUEST : SHORTLIST);
    Map<Siblings, Double> best = new HashMap<>();
    // Siblings share a timestamp, so comparing that first spares most facts the map lookup.
    Set<Long> moments = new HashSet<>();
    for (int i = 0; i < evidence.length; i++) {
      if (evidence[i] >= least) {
        best.merge(Siblings.of(facts.get(i)), evidence[i], Math::max);
        moments.add(match.facts.moments[i]);
      }
    }
    List<WeighedFact> kept = new ArrayList<>();
    for (int i = 0; i < evidence.length; i++) {
      Double sibling =
          moments.contains(match.facts.moments[i]) ? best.get(Siblings.of(facts.get(i))) : null;
      if (sibling != null) {
        kept.add(new WeighedFact(facts.get(i), Math.max(evidence[i], SIBLING * sibling)));
      } else if (match.facts.pinned.get(i)) {
        kept.add(new WeighedFact(facts.get(i), evidence[i]));
      }
    }
    return kept;
  }

  private record WeighedFact(Fact fact, double evidence) {}

  /** The values that one message gave one key. A fact that no message gave stands alone. */
  private record Siblings(String subject, String key, List<String> sources) {
    static Siblings of(Fact fact) {
      List<String> sources = fact.episodeIds().isEmpty() ? List.of(fact.id()) : fact.episodeIds();
      return new Siblings(fact.subject(), fact.key(), sources);
    }
  }
}
