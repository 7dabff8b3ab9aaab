package dev.engram4j.internal.recall;

import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.Range;
import dev.engram4j.internal.text.Sentence;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the sentences of a message that may be statements: the user's own, and no mere question.
 */
public final class StatementSplitter {
  private static final int MOST_SENTENCES = 32;
  private static final int LONGEST = 400;

  /** Fewer characters than this say nothing, unless they are of a script without spaces. */
  private static final int SHORTEST = 8;

  private static final int SHORTEST_UNSPACED = 4;

  /** A sentence that is this share of its message needs no vector apart from the message's. */
  private static final double WHOLE = 0.9;

  private StatementSplitter() {}

  /** Returns the sentences in order. A question counts only if its writer appears in it. */
  static List<Sentence> sentencesOf(Episode episode, ParsedMessage message) {
    if (!isAboutUser(episode)) {
      return List.of();
    }
    return message
        .head(Vectors.partToEmbed(Role.USER, message.text()).length())
        .sentences()
        .stream()
        .flatMap(sentence -> sentence.ownParts().stream())
        .flatMap(sentence -> pieces(sentence).stream())
        .filter(StatementSplitter::maySaySomething)
        .limit(MOST_SENTENCES)
        .toList();
  }

  /** A note, which a tool or an import has saved, stands for what the user once said. */
  private static boolean isAboutUser(Episode episode) {
    return episode.role() == Role.USER
        ? !episode.withoutFacts()
        : episode.isNote() && episode.scope().ownerKind() != MemoryScope.OwnerKind.SHARED;
  }

  /** Returns the sentences that need vectors of their own: none if one is the whole message. */
  public static List<Range> toEmbed(Episode episode) {
    List<Sentence> sentences = sentencesOf(episode, ParsedMessage.of(episode.text()));
    return isWhole(episode, sentences)
        ? List.of()
        : sentences.stream().map(Sentence::range).toList();
  }

  static boolean isWhole(Episode episode, List<Sentence> sentences) {
    return sentences.size() == 1
        && sentences.get(0).range().length() >= WHOLE * episode.text().length();
  }

  private static boolean maySaySomething(Sentence sentence) {
    String text = sentence.text();
    boolean unspaced = Character.isIdeographic(text.codePointAt(0));
    return text.length() >= (unspaced ? SHORTEST_UNSPACED : SHORTEST)
        && !sentence.introduces()
        && (!sentence.asks() || Cue.FIRST_PERSON.isIn(text));
  }

  /** Cuts a sentence that runs on into pieces, each at a comma or a space in its second half. */
  private static List<Sentence> pieces(Sentence sentence) {
    String text = sentence.message().text();
    List<Sentence> pieces = new ArrayList<>();
    Sentence rest = sentence;
    while (rest.range().length() > LONGEST) {
      int start = rest.range().start();
      String half = text.substring(start + LONGEST / 2, start + LONGEST);
      int at = half.contains(", ") ? half.lastIndexOf(", ") : half.lastIndexOf(' ');
      int end = at >= 0 ? start + LONGEST / 2 + at + 1 : Clip.boundary(text, start + LONGEST);
      pieces.add(rest.part(start, end));
      rest = rest.part(end, rest.range().end());
    }
    pieces.add(rest);
    return pieces;
  }
}
