package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;

import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.facts.Fact;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds one owner's facts that are pinned or bear on the query. A fact is a short sentence in other
 * words than the user's, and costs few tokens, so it needs less evidence than an episode.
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

  /** A fact with a lower cosine is not searched for synonyms. */
  private static final double LEAST_COSINE = 0.1;

  private final Match match;
  private final List<Fact> facts;
  private final FactRows rows;
  private final FactTable table;
  private final float @Nullable [] meaning;

  FactRanker(Match match) {
    this.match = match;
    facts = match.corpus.facts();
    rows = match.facts;
    table = match.corpus.index().facts();
    meaning = table.sketches.comparable(match.query.meaning);
  }

  List<RankedCandidate> search(LaterWords later) {
    List<WeighedFact> kept = match.query.isOverview() ? forOverview() : relevantOrPinned();
    kept.sort(Comparator.comparingDouble(WeighedFact::evidence).reversed());
    List<RankedCandidate> found = new ArrayList<>();
    int most = match.query.isSurelyRequest() ? MOST_UNPINNED_OF_REQUEST : MOST_UNPINNED;
    int unpinned = 0;
    for (WeighedFact one : kept) {
      Fact fact = one.fact();
      if (fact.isPinned() || unpinned++ < most) {
        double log = STEEPNESS * one.evidence();
        Map<String, Double> boosts = match.boosts.ofFact(fact);
        found.add(
            RankedCandidate.whole(
                fact, Math.exp(log), Map.of("evidence", log), boosts, later.onFact(fact)));
      }
    }
    return found;
  }

  /** All facts bear on an overview, each as much as it matters. Among equals the newer is first. */
  private List<WeighedFact> forOverview() {
    return facts.stream()
        .sorted(Fact.BY_TIME.reversed())
        .map(fact -> new WeighedFact(fact, OVERVIEW_EVIDENCE * fact.importance()))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private List<WeighedFact> relevantOrPinned() {
    double least = match.query.wantsMatches() ? FLOOR_SHARE * match.floor.bar : Double.MAX_VALUE;
    double[] evidence = evidence(match.query.isSurelyRequest() ? SHORTLIST_OF_REQUEST : SHORTLIST);
    Map<Siblings, Double> best = new HashMap<>();
    // Siblings share a timestamp, so comparing that first spares most facts the map lookup.
    Set<Long> moments = new HashSet<>();
    for (int i = 0; i < evidence.length; i++) {
      if (evidence[i] >= least) {
        best.merge(Siblings.of(facts.get(i)), evidence[i], Math::max);
        moments.add(rows.moments[i]);
      }
    }
    List<WeighedFact> kept = new ArrayList<>();
    for (int i = 0; i < evidence.length; i++) {
      Double sibling =
          moments.contains(rows.moments[i]) ? best.get(Siblings.of(facts.get(i))) : null;
      if (sibling != null) {
        kept.add(new WeighedFact(facts.get(i), Math.max(evidence[i], SIBLING * sibling)));
      } else if (rows.pinned.get(i)) {
        kept.add(new WeighedFact(facts.get(i), evidence[i]));
      }
    }
    return kept;
  }

  /**
   * Returns the evidence that each fact bears on the query, in their order. Only the pinned and a
   * shortlist of the most promising are looked at closely.
   */
  private double[] evidence(int shortlist) {
    int[] held = termsHeld();
    float[] estimates = new float[table.docs()];
    if (meaning != null && facts.size() > shortlist) {
      table.sketches.estimate(meaning, estimates);
    }
    double[] evidence = new double[facts.size()];
    TopK promising = new TopK(shortlist);
    for (int i = 0; i < evidence.length; i++) {
      int doc = rows.docs[i];
      if (doc == NONE) {
        continue;
      }
      if (meaning == null || table.vectors(doc) == null || rows.pinned.get(i)) {
        evidence[i] = exactly(doc, held[doc]);
      } else {
        float cosine = match.query.scale.standardise(estimates[doc]);
        promising.offer(i, (float) match.floor.evidence(cosine, held[doc]));
      }
    }
    for (int i : promising.numbers()) {
      evidence[i] = exactly(rows.docs[i], held[rows.docs[i]]);
    }
    return evidence;
  }

  /** Returns, for each doc, a bit for each of the query's terms that it holds. */
  private int[] termsHeld() {
    int[] held = new int[table.docs()];
    List<Term> terms = match.keywords.terms;
    for (int t = 0; t < terms.size(); t++) {
      int[] postings = table.postings.of(terms.get(t).word().term());
      for (int i = 1; i <= postings[0]; i++) {
        held[Postings.doc(postings[i])] |= 1 << t;
      }
    }
    return held;
  }

  private double exactly(int doc, int held) {
    Vectors vectors = table.vectors(doc);
    if (vectors == null || meaning == null) {
      return match.floor.evidence(held);
    }
    double cosine =
        match.query.scale.standardise(vectors.dot(vectors.nearestPassage(meaning), meaning));
    double evidence = match.floor.evidence(cosine, held);
    return cosine < LEAST_COSINE
        ? evidence
        : Math.max(evidence, match.floor.ofSynonym(cosine, held, vectors.tokens(), facts.size()));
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
