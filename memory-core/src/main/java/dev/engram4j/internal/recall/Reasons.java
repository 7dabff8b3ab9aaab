package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;

import dev.engram4j.internal.embed.Area;
import dev.engram4j.internal.embed.Gist;
import java.util.List;
import java.util.stream.IntStream;

/** Says in plain words why a memory came; see {@link Hit#reason}. */
final class Reasons {
  static final String INSTRUCTION = "It says how to answer, so it comes with every message.";
  static final String PINNED = "It is pinned, so it comes with every message.";
  static final String LATER_WORD = "It came later than another memory here, and may outdate that.";
  static final String BY_HAND = "It was set by hand, in place of a value that is mentioned here.";
  static final String PLAN = "It is about a day that the message names.";
  static final String OVERVIEW = "It is among the most lasting things that are known of the user.";
  static final String NUMBERED = "The message may mean this step by its number.";
  static final String LESSON = "This step failed in a task like the present one.";

  private static final int MOST_WORDS = 3;

  /** The cosine from which two texts plainly mean much the same. */
  private static final double CLOSE = 0.4;

  private static final double SAME_AREA = 0.25;

  private Reasons() {}

  static String ofContext(Gist sentence) {
    return "The message is about "
        + sentence.mainArea().inWords()
        + ", and this tells how things stand there.";
  }

  /** Returns the plainest thing that a candidate has in common with the message. */
  static String ofMatch(Match match, BlockCandidate candidate) {
    int doc = candidate.doc();
    int held =
        candidate.isEpisode()
            ? match.keywords.held(doc)
            : match.sentences.held(candidate.says()::holds);
    List<Term> terms = match.keywords.terms;
    List<String> shared =
        IntStream.range(0, terms.size())
            .filter(t -> (held & (1 << t)) != 0 && terms.get(t).isSubject())
            .mapToObj(t -> '"' + terms.get(t).text() + '"')
            .distinct()
            .limit(MOST_WORDS)
            .toList();
    if (!shared.isEmpty()) {
      return "It matches the "
          + (shared.size() == 1 ? "word " : "words ")
          + String.join(", ", shared)
          + ".";
    }
    if (candidate.isEpisode() && match.dates.isWithin(doc)) {
      return "It is from the time that the message names.";
    }
    if (match.sentences.ofCues(candidate) >= CLOSE) {
      return "A model noted that it bears on requests like this one.";
    }
    if (match.evidence(candidate) >= CLOSE) {
      return "It is close in meaning to the message.";
    }
    if (doc != NONE
        && Math.max(match.floor.own(match.before(doc)), match.floor.own(match.after(doc)))
            >= CLOSE) {
      return "It stands next to a message that matches.";
    }
    Area area = candidate.isEpisode() ? null : candidate.says().gist().mainArea();
    return area != null
            && candidate.says().gist().shares(match.query.gist(), List.of(area)) >= SAME_AREA
        ? "Like the message, it is about " + area.inWords() + "."
        : "It is only a loose match, but may bear on the message.";
  }
}
