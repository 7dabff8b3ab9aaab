package dev.engram4j.internal.recall;

import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.Range;
import dev.engram4j.internal.text.Sentence;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The parts of a message that recall searches for. A long message is mostly pasted, with the user's
 * own request before or after that. Embedding it all would take long, and drown the request.
 */
public final class Focus {
  /** Wider than any secret, so that one which reaches into an end is redacted whole. */
  private static final int MARGIN_CHARS = 4_000;

  private static final int SHORT_TOKENS = 90;
  private static final int WHOLE_TOKENS = 200;
  private static final int END_TOKENS = 60;

  /** A line with fewer is a greeting or thanks, and the request is on the next. */
  private static final int REQUEST_TOKENS = 5;

  /** With fewer, it may be a signature or a note on the answer's form. */
  private static final int COURTESY_TOKENS = 12;

  private static final int PARTS_AT_EDGE = 3;

  private Focus() {}

  /** Returns a message without a middle that {@link #of} would never look at. */
  public static String margins(String message) {
    return message.length() <= 2 * MARGIN_CHARS
        ? message
        : Clip.head(message, MARGIN_CHARS)
            + "\n"
            + message.substring(Clip.boundary(message, message.length() - MARGIN_CHARS));
  }

  /**
   * Returns a short message as it is, and the closing and the opening sentences of a long one. One
   * in between may all be the request, so it gives all three.
   */
  public static List<String> of(ParsedMessage parsed) {
    String message = parsed.text();
    double tokens = tokens(message);
    if (tokens <= SHORT_TOKENS || message.isBlank()) {
      return List.of(message);
    }
    List<Sentence> sentences = new ArrayList<>(parsed.sentences());
    List<String> openings = fromEdge(sentences, true);
    Collections.reverse(sentences);
    List<String> parts = new ArrayList<>(fromEdge(sentences, false));
    parts.addAll(openings);
    if (tokens <= WHOLE_TOKENS) {
      parts.add(message);
    }
    return parts.stream().map(String::strip).distinct().toList();
  }

  /** Returns whether a part is marked as a question, or as what leads into pasted text. */
  public static boolean isMarked(String part) {
    List<Sentence> sentences = ParsedMessage.of(part).sentences();
    return !sentences.isEmpty() && isMarked(sentences.get(sentences.size() - 1));
  }

  private static boolean isMarked(Sentence sentence) {
    return sentence.asks() || sentence.introduces();
  }

  /** Returns what stands at one edge and, if that may be a mere courtesy, what follows inwards. */
  private static List<String> fromEdge(List<Sentence> inwards, boolean isOpening) {
    List<String> parts = new ArrayList<>();
    List<Sentence> left = inwards;
    do {
      int taken = countAtEdge(left, isOpening);
      Sentence outer = left.get(0);
      Range both = outer.range().with(left.get(taken - 1).range());
      parts.add(cut(both.of(outer.message().text()), isOpening).strip());
      left = left.subList(taken, left.size());
    } while (parts.size() < PARTS_AT_EDGE
        && !left.isEmpty()
        && mayBeCourtesy(parts.get(parts.size() - 1)));
    return parts;
  }

  private static boolean mayBeCourtesy(String part) {
    return tokens(part) < COURTESY_TOKENS && !isMarked(part);
  }

  /**
   * Counts the sentences from one edge inwards while they fit: up to the first question, or else to
   * the end of the first line that says something.
   */
  private static int countAtEdge(List<Sentence> inwards, boolean isOpening) {
    int taken = 0;
    double used = 0;
    for (Sentence sentence : inwards) {
      double tokens = tokens(sentence.text());
      if (used >= REQUEST_TOKENS) {
        Sentence earlier = isOpening ? inwards.get(taken - 1) : sentence;
        if (earlier.endsLine() || used + tokens > END_TOKENS) {
          break;
        }
      }
      taken++;
      used += tokens;
      if (used >= REQUEST_TOKENS && sentence.asks()) {
        break;
      }
    }
    return taken;
  }

  /** Keeps as much of a sentence's start, or of its end, as one edge may take. */
  private static String cut(String sentence, boolean fromStart) {
    int length = 0;
    for (double used = 0; length < sentence.length() && used < END_TOKENS; length++) {
      used += tokens(sentence.charAt(fromStart ? length : sentence.length() - 1 - length));
    }
    return fromStart
        ? Clip.head(sentence, length)
        : sentence.substring(Clip.boundary(sentence, sentence.length() - length));
  }

  private static double tokens(String text) {
    return text.chars().mapToDouble(Focus::tokens).sum();
  }

  /** An embedder reads English in words, but signs, digits and most scripts one by one. */
  private static double tokens(int character) {
    return character == ' ' || (character >= 'a' && character <= 'z') ? 0.2 : 1;
  }
}
