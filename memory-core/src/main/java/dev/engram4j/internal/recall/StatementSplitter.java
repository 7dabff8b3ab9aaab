package dev.engram4j.internal.recall;

import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.agent.Scratchpads;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.Range;
import dev.engram4j.internal.text.Sentence;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Finds the sentences of a message that may be statements: the user's own, and no mere question.
 */
public final class StatementSplitter {
  private static final int MOST_SENTENCES = 32;
  private static final int LONGEST = 400;
  private static final int QUESTION_CHARS = 200;

  /**
   * Fewer characters than this say nothing, unless they are of a script without spaces, or a whole
   * message, which may answer a question.
   */
  private static final int SHORTEST = 8;

  private static final int SHORTEST_UNSPACED = 4;

  /** A sentence that is this share of its message needs no vector apart from the message's. */
  private static final double WHOLE = 0.9;

  private StatementSplitter() {}

  /**
   * Returns the sentences in order. A question counts only if its writer appears in it, or it may
   * be an instruction.
   */
  static List<Sentence> sentencesOf(Episode episode, ParsedMessage message) {
    if (isEvent(episode)) {
      return message.head(LONGEST).sentences().stream()
          .reduce((first, last) -> first.part(first.range().start(), last.range().end()))
          .stream()
          .toList();
    }
    if (!isAboutUser(episode)) {
      return List.of();
    }
    return message
        .head(Vectors.partToEmbed(Role.USER, message.text()).length())
        .sentences()
        .stream()
        .flatMap(sentence -> sentence.ownParts().stream())
        .flatMap(sentence -> pieces(sentence).stream())
        .filter(sentence -> maySaySomething(sentence, message.sentences().size() == 1))
        .limit(MOST_SENTENCES)
        .toList();
  }

  /** Returns whether an episode is something that the application has recorded as happening. */
  public static boolean isEvent(Episode episode) {
    return episode.role() == Role.APPLICATION
        && !episode.isNote()
        && !episode.isAboutItsConversation()
        && !Scratchpads.is(episode);
  }

  /**
   * Returns the questions about the user with which an assistant's message ends. An offer, such as
   * "Shall I go on?", is none: the reply to that tells nothing about anyone.
   */
  static Optional<Range> questionIn(String answer) {
    int from = Math.max(0, answer.length() - QUESTION_CHARS);
    if (answer.indexOf('?', from) < 0) {
      return Optional.empty();
    }
    return ParsedMessage.of(answer.substring(from)).sentences().stream()
        .filter(
            sentence ->
                sentence.asks()
                    && sentence.text().indexOf(' ') > 0
                    && !Cue.OFFER.isIn(sentence.text()))
        .map(Sentence::range)
        .reduce(Range::with)
        .map(range -> new Range(from + range.start(), from + range.end()));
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
    return needVectors(episode, sentences)
        ? sentences.stream().map(Sentence::range).toList()
        : List.of();
  }

  static boolean needVectors(Episode episode, List<Sentence> sentences) {
    return !sentences.isEmpty()
        && !isEvent(episode)
        && (sentences.size() > 1
            || sentences.get(0).range().length() < WHOLE * episode.text().length());
  }

  private static boolean maySaySomething(Sentence sentence, boolean isAlone) {
    String text = sentence.text();
    boolean unspaced = Character.isIdeographic(text.codePointAt(0));
    return (isAlone || text.length() >= (unspaced ? SHORTEST_UNSPACED : SHORTEST))
        && !sentence.introduces()
        && (!sentence.asks() || Cue.FIRST_PERSON.isIn(text) || Cue.HENCEFORTH.isIn(text));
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
