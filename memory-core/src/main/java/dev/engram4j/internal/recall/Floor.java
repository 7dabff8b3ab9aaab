package dev.engram4j.internal.recall;

import java.util.List;

/**
 * Decides whether a memory bears on the question at all. Ranking always puts something first, so
 * this looks at absolute evidence, on the scale of a cosine.
 */
final class Floor {
  /** Once one episode has cleared the floor, others need only this share of it. */
  private static final double FOLLOWER = 0.6;

  /** What a neighbour's evidence is worth: a reply seldom repeats the words of the question. */
  private static final double NEIGHBOUR = 0.9;

  private final Match match;
  private final double floor;
  private final int subjects;

  Floor(Match match) {
    this.match = match;
    floor = match.inquiry.question().profile().floor();
    List<Term> terms = match.keywords.terms();
    int set = 0;
    for (int t = 0; t < terms.size(); t++) {
      set |= terms.get(t).isSubject() ? 1 << t : 0;
    }
    subjects = set;
  }

  /** Returns whether an episode is evidence enough that memory holds something relevant. */
  boolean isClearedBy(int slot) {
    return inContext(slot) >= floor;
  }

  /** Returns whether an episode may be recalled, given that some episode cleared the floor. */
  boolean admits(int slot) {
    return inContext(slot) >= FOLLOWER * floor;
  }

  /** Returns the share of the question's subject that a set of its terms makes up. */
  double share(int terms) {
    return subjects == 0
        ? 0
        : match.keywords.weightOf(terms & subjects) / match.keywords.weightOf(subjects);
  }

  /** Returns the evidence of keywords where no vector can confirm or deny it. */
  static double ofKeywords(double share) {
    return share == 0 ? 0 : 0.25 + 0.5 * share;
  }

  private double inContext(int slot) {
    if (match.inquiry.isOnlyCodes()) {
      return match.keywords.held(slot) == 0 ? 0 : 1;
    }
    if (match.inquiry.isOnlyAboutTime() && match.dates.isWithin(slot)) {
      return 1;
    }
    double nearby = Math.max(evidence(match.before(slot)), evidence(match.after(slot)));
    return Math.max(evidence(slot), NEIGHBOUR * nearby);
  }

  double evidence(int slot) {
    if (slot == Threads.NONE) {
      return 0;
    }
    double share = share(match.keywords.held(slot));
    Vectors vectors = match.table.vectors(slot);
    if (vectors == null || !match.meaning.isPossible()) {
      return ofKeywords((share + share(match.keywords.begun(slot))) / 2);
    }
    double evidence = Math.max(0, match.meaning.of(slot).plain()) + 0.25 * share * share;
    String text = match.table.episode(slot).text();
    boolean partlyEmbedded = vectors.end(vectors.passages() - 1) < text.length() - 100;
    return Math.max(evidence, (partlyEmbedded ? 0.7 : 0.4) * share);
  }
}
