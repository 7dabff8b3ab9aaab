package dev.engram4j;

import java.util.List;
import java.util.Map;

/**
 * A recalled memory, and why. Scores and the names of signals and boosts may improve in any
 * release. Only the library implements this interface.
 */
public interface Hit extends Scorer.Candidate {
  /** The parts of the block. */
  enum Part {
    /** How the user has asked to be answered. It comes with every message. */
    INSTRUCTIONS,
    /** The pinned facts, such as the name and allergies. It comes with every message. */
    ALWAYS_TRUE,
    /** What the user works with, or their plan, home, job or diet, for a message in that area. */
    CONTEXT,
    /** What else bears on the message. */
    THIS_MESSAGE;

    /** Returns whether this part comes whatever the message; see {@link Standing}. */
    public boolean isStanding() {
      return this == INSTRUCTIONS || this == ALWAYS_TRUE;
    }
  }

  /** Returns the part of the block that shows it. */
  Part part();

  /** Returns why it came, as an English sentence that a lay person can read. */
  String reason();

  /**
   * Returns what the {@link Scorer} gave it. If a {@link dev.engram4j.spi.Reranker} has moved it,
   * this is the score of the place that it took, and its signal {@code reranker} accounts for the
   * change.
   */
  double score();

  /** Returns what each signal added to the logarithm of the relevance, by name. */
  Map<String, Double> signals();

  /**
   * Returns what the block shows of it: all of its text, its best passage, or a statement. A fact
   * that the local extractor drew is shown as the user's sentence.
   */
  String passage();

  /** Returns the surrounding turns that the block shows with an episode, in order. */
  List<EpisodicEntry> surrounding();

  /** Returns whether a fact drawn from this episode has since ended. */
  boolean isOutdated();
}
