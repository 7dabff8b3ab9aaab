package dev.engram4j.internal.text;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Separates what the writer of a message says from text that the message only carries, in which "I"
 * is someone else: a pasted email, a block quote, code, a role-play or a text to translate.
 *
 * <p>Markup delimits some of that text. The rest is found by the {@linkplain Cue cues} around it: a
 * sentence that hands it over, before or after it, or the greeting and signature of a letter.
 */
final class OwnWords {
  /** A longer quotation is a passage, and a shorter one a title or a phrase. */
  private static final int LONGEST_INLINE_QUOTATION = 80;

  /** Cues are looked for only in this much of a sentence. */
  private static final int CUE_CHARS = 200;

  /** A block quote, which opens a line or a sentence, or follows a colon. */
  private static final Pattern QUOTED_LINE =
      Pattern.compile("(?:^|[\\n:]|\\w[.!?] )[ \\t]*+(>[^\\n]*+)");

  private final String message;
  private final char[] own;

  /** The text without what markup delimits. */
  private String unmarked = "";

  /** The sentences of that text, split at colons too. */
  private List<Range> sentences = List.of();

  private OwnWords(String message) {
    this.message = message;
    this.own = message.toCharArray();
  }

  /** See {@link ParsedMessage#ownWords}. */
  static String in(String message) {
    OwnWords words = new OwnWords(message);
    words.blankEnvelope();
    words.blankFences();
    words.blankQuotedLines();
    words.blankPassages('"', '"');
    words.blankPassages('“', '”');
    words.blankPassages('«', '»');
    words.blankUnmarked();
    return new String(words.own);
  }

  // ---- Text that markup delimits

  private void blankEnvelope() {
    Matcher envelope = Cue.ENVELOPE.matcher(message);
    if (envelope.lookingAt()) {
      blank(0, envelope.end());
    }
  }

  private void blankFences() {
    for (String fence : List.of("```", "~~~", "\"\"\"")) {
      int open = message.indexOf(fence);
      while (open >= 0) {
        int close = message.indexOf(fence, open + fence.length());
        int end = close < 0 ? own.length : close + fence.length();
        // Only backticks open a block that is never closed: "~~~" may be mere decoration.
        if (own[open] != ' ' && (close >= 0 || fence.equals("```"))) {
          blank(open, end);
        }
        open = message.indexOf(fence, end);
      }
    }
  }

  private void blankQuotedLines() {
    QUOTED_LINE.matcher(message).results().forEach(line -> blank(line.start(1), line.end(1)));
  }

  private void blankPassages(char opening, char closing) {
    int open = message.indexOf(opening);
    while (open >= 0) {
      int end = open + 1;
      // After a digit the mark means inches.
      if (own[open] == opening && (open == 0 || !Character.isLetterOrDigit(own[open - 1]))) {
        end = message.indexOf(closing, open + 1) + 1;
        if (end == 0) {
          return;
        }
        // Marks around a whole message set it apart from nothing.
        boolean whole = open == 0 && end == own.length;
        if (!whole
            && (end - open > LONGEST_INLINE_QUOTATION
                || Cue.SPEECH.matcher(message).region(open + 1, end).lookingAt())) {
          blank(open, end);
        }
      }
      open = message.indexOf(opening, end);
    }
  }

  // ---- Text that only its surroundings give away

  private void blankUnmarked() {
    unmarked = new String(own);
    sentences = Splitter.stretches(unmarked);
    int last = sentences.size() - 1;
    int remark = closingRemark();
    for (int at = 0; at <= last; at++) {
      if (startsWith(at, Cue.TAKES_PART)) {
        blank(sentences.get(at).start(), own.length);
        return;
      }
      int first = startsWith(at, Cue.MAIL_HEADER) ? at : handsOver(at) ? at + 1 : -1;
      if (first >= 0) {
        blankSentences(first, remark > first ? remark : last + 1);
        return;
      }
    }
    if (remark > 0 && pointsBack(remark)) {
      blankSentences(0, remark);
    } else if (isLetterToSomeoneElse()) {
      blankSentences(0, last + 1);
    }
  }

  /** Returns whether pasted text starts just after a sentence. */
  private boolean handsOver(int at) {
    Range sentence = sentences.get(at);
    if (at + 1 == sentences.size() || isFollowedByMarkup(sentence)) {
      return false;
    }
    if (startsWith(at, Cue.FICTION)) {
      return true;
    }
    if (runsOn(at)) {
      // "Can you shorten this? I'm in a hurry" is about the last answer, so a letter must follow.
      boolean isLetter =
          opensLetter(at + 1)
              || startsWith(at + 1, Cue.GREETING)
              || holds(sentences.size() - 1, Cue.SIGNATURE);
      return isLetter && (mentionsText(at) || (at > 0 && mentionsText(at - 1)));
    }

    return holds(at, Cue.EDIT_THIS)
        || holds(at, Cue.HERE_IS_TEXT)
        || followsHandOver(at)
        || (endsInColon(at) && holds(at, Cue.TEXT_BEFORE_COLON))
        || (opensLetter(at + 1) && followsRequest(at));
  }

  /** In "Ann sent me this. Any ideas?", one more sentence comes before the text. */
  private boolean followsHandOver(int at) {
    return at > 0
        && runsOn(at - 1)
        && holds(at, Cue.ASKS)
        && (holds(at - 1, Cue.HERE_IS_TEXT) || holds(at - 1, Cue.EDIT_THIS));
  }

  /** A writer introduces themselves first, so a greeting after other business is someone else's. */
  private boolean followsRequest(int at) {
    if (mentionsText(at) || (at > 0 && mentionsText(at - 1))) {
      return true;
    }
    boolean onlyGreeted = startsWith(at, Cue.GREETING) && !holds(at, Cue.THIS);
    return !onlyGreeted && startsWith(at + 1, Cue.GREETING);
  }

  /** Returns the first sentence of a remark that follows pasted text, or -1. */
  private int closingRemark() {
    int last = sentences.size() - 1;
    int line = last;
    while (line > 0 && !endsLine(line - 1)) {
      line--;
    }
    if (line > 0 && (followsSignature(line) || anyFrom(line, Cue.ABOUT_TEXT))) {
      return line;
    }
    boolean remarks =
        last > 0
            && (startsWith(last, Cue.EDIT_THAT) || (opensLetter(0) && holds(last, Cue.ABOUT_TEXT)));
    return remarks ? last : -1;
  }

  /** Returns whether a closing remark shows that all before it was pasted. */
  private boolean pointsBack(int remark) {
    if (isFollowedByMarkup(sentences.get(sentences.size() - 1))
        || isFollowedByMarkup(sentences.get(remark - 1))) {
      return false;
    }
    return followsSignature(remark)
        || opensLetter(0)
        || anyFrom(remark, Cue.EDIT_THAT)
        || anyFrom(remark, Cue.TEXT_ABOVE);
  }

  /** People sign their own messages too, but they do not address them to a third party. */
  private boolean isLetterToSomeoneElse() {
    return sentences.size() > 1
        && startsWith(0, Cue.ADDRESSEE)
        && IntStream.range(1, sentences.size())
            .anyMatch(at -> endsLine(at - 1) && startsWith(at, Cue.SIGNATURE));
  }

  /** A signature is a closing phrase, a name, and perhaps a few lines of title and address. */
  private boolean followsSignature(int line) {
    return Splitter.lineBreaksAfter(unmarked, sentences.get(line - 1)) > 1
        && anyFrom(line, Cue.ASKS)
        && !startsWith(line, Cue.POSTSCRIPT)
        && IntStream.range(Math.max(1, line - 6), line)
            .anyMatch(at -> startsWith(at, Cue.SIGNATURE));
  }

  private boolean opensLetter(int at) {
    return startsWith(at, Cue.LETTER_OPENING);
  }

  private boolean mentionsText(int at) {
    return holds(at, Cue.ABOUT_TEXT) || holds(at, Cue.HERE_IS_TEXT);
  }

  /** If so, the markup holds the text that the sentence speaks of, and has been blanked already. */
  private boolean isFollowedByMarkup(Range sentence) {
    int at = Splitter.afterSpace(message, sentence.end(), own.length);
    return at < own.length && own[at] == ' ';
  }

  private boolean endsLine(int at) {
    return Splitter.lineBreaksAfter(unmarked, sentences.get(at)) > 0;
  }

  private boolean endsInColon(int at) {
    return own[sentences.get(at).end() - 1] == ':';
  }

  /** Returns whether only a space sets a sentence apart from the next. */
  private boolean runsOn(int at) {
    return !endsLine(at) && !endsInColon(at);
  }

  private boolean anyFrom(int first, Cue cue) {
    return IntStream.range(first, sentences.size()).limit(3).anyMatch(at -> holds(at, cue));
  }

  /** The cue may run on into the next sentence, as "Hello! My name is" does. */
  private boolean startsWith(int at, Cue cue) {
    int start = sentences.get(at).start();
    return cue.matcher(message).region(start, Math.min(own.length, start + CUE_CHARS)).lookingAt();
  }

  private boolean holds(int at, Cue cue) {
    Range sentence = sentences.get(at);
    int start = Math.max(sentence.start(), sentence.end() - CUE_CHARS);
    return cue.matcher(message).region(start, sentence.end()).find();
  }

  private void blankSentences(int from, int to) {
    blank(sentences.get(from).start(), sentences.get(to - 1).end());
  }

  private void blank(int from, int to) {
    Arrays.fill(own, from, to, ' ');
  }
}
