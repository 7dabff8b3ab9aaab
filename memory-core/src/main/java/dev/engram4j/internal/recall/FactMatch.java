package dev.engram4j.internal.recall;

import dev.engram4j.internal.embed.CosineScale;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.facts.Fact;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The evidence that each of an owner's current facts bears on a question. */
final class FactMatch {

  private static final double LEAST_COSINE = 0.1;

  private final List<Fact> facts;
  private final FactRows rows;
  private final FactTable table;
  private final Floor floor;
  private final CosineScale scale;
  private final float @Nullable [] meaning;

  /** For each doc, a bit for each of the question's terms that it holds. */
  private final int[] held;

  FactMatch(Match match) {
    facts = match.corpus.facts();
    rows = match.facts;
    table = match.corpus.index().facts();
    floor = match.floor;
    scale = match.inquiry.intent().scale();
    meaning = table.sketches().comparable(match.inquiry.meaning());
    held = new int[table.docs()];
    List<Term> terms = match.keywords.terms();
    for (int t = 0; t < terms.size(); t++) {
      int[] postings = table.postings().of(terms.get(t).word().term());
      for (int i = 1; i <= postings[0]; i++) {
        held[Postings.doc(postings[i])] |= 1 << t;
      }
    }
  }

  /**
   * Returns a figure for each of the corpus's facts, in their order. Only the pinned and a
   * shortlist of the most promising are looked at closely.
   */
  double[] evidence(int shortlist) {
    float[] estimates = new float[table.docs()];
    if (meaning != null && facts.size() > shortlist) {
      table.sketches().estimate(meaning, estimates);
    }
    double[] evidence = new double[facts.size()];
    TopK promising = new TopK(shortlist);
    for (int i = 0; i < evidence.length; i++) {
      int doc = rows.docs[i];
      if (doc == FactTable.NONE) {
        continue;
      }
      if (meaning == null || table.vectors(doc) == null || rows.pinned.get(i)) {
        evidence[i] = exactly(doc);
      } else {
        promising.offer(i, (float) floor.evidence(scale.standardise(estimates[doc]), held[doc]));
      }
    }
    for (int i : promising.numbers()) {
      evidence[i] = exactly(rows.docs[i]);
    }
    return evidence;
  }

  private double exactly(int doc) {
    Vectors vectors = table.vectors(doc);
    if (vectors == null || meaning == null) {
      return floor.evidence(held[doc]);
    }
    double cosine = scale.standardise(vectors.bestDot(meaning));
    double evidence = floor.evidence(cosine, held[doc]);
    return cosine < LEAST_COSINE
        ? evidence
        : Math.max(evidence, floor.ofSynonym(cosine, held[doc], vectors.tokens(), facts.size()));
  }
}
