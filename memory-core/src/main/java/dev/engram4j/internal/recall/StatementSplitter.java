package dev.engram4j.internal.recall;

import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.text.OwnWords;
import dev.engram4j.internal.text.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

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

  private static final String ENDS = ".!?…؟।";
  private static final String UNSPACED_ENDS = "。！？\n";
  private static final String CLOSERS = "\"'”’)»";
  private static final Set<String> ABBREVIATIONS =
      Set.of("dr", "mr", "mrs", "ms", "st", "mt", "prof", "vs", "approx", "ca");
  private static final Pattern FIRST_PERSON =
      Pattern.compile("\\b(i|im|my|we|our)\\b", Pattern.CASE_INSENSITIVE);

  private StatementSplitter() {}

  /** Returns the sentences in order. A question counts only if its writer appears in it. */
  static List<Range> sentencesOf(Episode episode) {
    if (!isAboutUser(episode)) {
      return List.of();
    }
    String text = Vectors.partToEmbed(Role.USER, episode.text());
    String own = OwnWords.in(text);
    List<Range> sentences = new ArrayList<>();
    int start = 0;
    while (start < own.length() && sentences.size() < MOST_SENTENCES) {
      if (Character.isWhitespace(own.charAt(start))) {
        start++;
        continue;
      }
      int end = sentenceEnd(text, own, start);
      Range sentence = new Range(start, start + own.substring(start, end).stripTrailing().length());
      if (maySaySomething(text, sentence)) {
        sentences.add(sentence);
      }
      start = end;
    }
    return sentences;
  }

  /** A note, which a tool or an import has saved, stands for what the user once said. */
  private static boolean isAboutUser(Episode episode) {
    return episode.role() == Role.USER
        ? !episode.withoutFacts()
        : episode.isNote() && episode.scope().ownerKind() != MemoryScope.OwnerKind.SHARED;
  }

  /** Returns the sentences that need vectors of their own: none if one is the whole message. */
  public static List<Range> toEmbed(Episode episode) {
    List<Range> sentences = sentencesOf(episode);
    return isWhole(episode, sentences) ? List.of() : sentences;
  }

  static boolean isWhole(Episode episode, List<Range> sentences) {
    return sentences.size() == 1 && sentences.get(0).length() >= WHOLE * episode.text().length();
  }

  static boolean asks(String text, Range sentence) {
    return "?？؟".indexOf(text.charAt(sentence.end() - 1)) >= 0;
  }

  private static boolean maySaySomething(String text, Range sentence) {
    boolean unspaced = Character.isIdeographic(text.codePointAt(sentence.start()));
    return sentence.length() >= (unspaced ? SHORTEST_UNSPACED : SHORTEST)
        // What ends in a colon only introduces something.
        && text.charAt(sentence.end() - 1) != ':'
        && (!asks(text, sentence)
            || FIRST_PERSON.matcher(text).region(sentence.start(), sentence.end()).find());
  }

  private static int sentenceEnd(String text, String own, int start) {
    int limit = Math.min(text.length(), start + LONGEST);
    for (int at = start; at < limit; at++) {
      char c = text.charAt(at);
      if (c != own.charAt(at)) {
        return at;
      }
      if (UNSPACED_ENDS.indexOf(c) >= 0) {
        return at + 1;
      }
      if (ENDS.indexOf(c) >= 0 && !(c == '.' && endsAbbreviation(text, at))) {
        int end = at + 1;
        end += end < text.length() && CLOSERS.indexOf(text.charAt(end)) >= 0 ? 1 : 0;
        if (end == text.length() || Character.isWhitespace(text.charAt(end))) {
          return end;
        }
      }
    }
    return limit == text.length() ? limit : breakBefore(text, start, limit);
  }

  private static boolean endsAbbreviation(String text, int dot) {
    int start = dot;
    while (start > 0 && dot - start < SHORTEST && Character.isLetter(text.charAt(start - 1))) {
      start--;
    }
    boolean dotted = dot - start == 1 && start > 0 && text.charAt(start - 1) == '.';
    return dotted || ABBREVIATIONS.contains(text.substring(start, dot).toLowerCase(Locale.ROOT));
  }

  /** Ends a sentence that runs on at a comma, or else at a space, in its second half. */
  private static int breakBefore(String text, int start, int limit) {
    int from = start + LONGEST / 2;
    String tail = text.substring(from, limit);
    int at = tail.contains(", ") ? tail.lastIndexOf(", ") : tail.lastIndexOf(' ');
    return at >= 0 ? from + at + 1 : Clip.boundary(text, limit);
  }
}
