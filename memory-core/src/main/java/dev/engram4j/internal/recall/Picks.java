package dev.engram4j.internal.recall;

import static java.util.Objects.requireNonNull;

import dev.engram4j.Hit.Part;
import dev.engram4j.MemoryItem;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.store.format.Episode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Keeps track of what has its place in one owner's share of a block, and makes each pick a {@link
 * RankedCandidate}.
 */
final class Picks {
  final LaterWords later;

  private final Match match;
  private final Discretion discretion;
  private final Quotes quotes;
  private final Boosts boosts;

  /** The facts, and the wordings of statements, that have their place already. */
  private final Set<Object> placed = new HashSet<>();

  Picks(Match match, Discretion discretion, Quotes quotes, LaterWords later) {
    this.match = match;
    this.discretion = discretion;
    this.quotes = quotes;
    this.later = later;
    boosts = new Boosts(match.query, match.corpus);
  }

  /** Gives a fact its place, and returns whether it had none. */
  boolean place(Fact fact) {
    return placed.add(fact);
  }

  /** Does the same for a wording by the speaker of a doc. */
  boolean place(long wording, int doc) {
    return placed.add(keyOf(wording, doc));
  }

  boolean isPlaced(long wording, int doc) {
    return placed.contains(keyOf(wording, doc));
  }

  /** Returns the later words on a claim that pass a test and may be shown. */
  List<RankedCandidate> laterWords(Weighed on, Part part, Predicate<Weighed> mayFollow) {
    return behind(on, part, later.on(on.candidate()).stream().filter(mayFollow).toList());
  }

  /** Returns those of some later words that may be shown, each ranked behind its claim. */
  List<RankedCandidate> behind(Weighed on, Part part, List<Weighed> laterWords) {
    List<RankedCandidate> words = new ArrayList<>();
    for (Weighed word : laterWords) {
      if (discretion.allows(word.candidate())) {
        BlockEntry line =
            quotes.of(requireNonNull(word.candidate().row()), part == Part.INSTRUCTIONS, null);
        Weighed behind =
            Weighed.by(
                "later word", on.log() + Math.log(Math.min(1, word.log())), word.candidate());
        words.add(
            ranked(
                behind,
                line.memory(),
                part,
                Reasons.LATER_WORD,
                line,
                List.of(),
                List.of(),
                false));
      }
    }
    return words;
  }

  RankedCandidate ranked(
      Weighed one,
      MemoryItem memory,
      Part part,
      String reason,
      BlockEntry line,
      List<BlockEntry> around,
      List<RankedCandidate> words,
      boolean isUpdate) {
    return new RankedCandidate(
        memory,
        one.candidate().isEpisode(),
        part,
        reason,
        Math.exp(one.log()),
        one.signals(),
        memory instanceof Fact fact
            ? boosts.ofFact(fact)
            : boosts.ofEpisode(one.doc(), line.outdated(), isUpdate),
        line,
        !part.isStanding()
            && line.memory() instanceof Episode episode
            && match.corpus.inWindow().test(episode),
        around,
        words);
  }

  private Object keyOf(long wording, int doc) {
    return List.of(wording, match.table.speaker(doc));
  }
}
