package dev.engram4j.internal.chat;

import dev.engram4j.internal.text.Words;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What an application has made of a message on its way to the model.
 *
 * @param found the message within what was sent, which may have documents around it
 * @param maskedOut the names, numbers and addresses that it has lost
 */
public record Rewording(String written, String found, Set<String> maskedOut) {
  private static final String MASK = "[masked]";

  /** What a mask replaces as one: a word, or a whole number or address with its signs. */
  private static final Pattern PIECE =
      Pattern.compile("[\\p{L}\\p{N}]++(?:[-.@_/+][\\p{L}\\p{N}]++){0,20}+");

  /** A piece that may identify someone: it has a digit or an at sign, or is capitalised. */
  private static final Pattern TELLING = Pattern.compile("(?=.{3})(?:.*[\\p{N}@].*|\\p{Lu}.*)");

  static Rewording of(String written, String sent) {
    String found = find(written, sent);
    if (found.equals(written)) {
      return new Rewording(written, found, Set.of());
    }
    Set<String> lost =
        piecesOf(written).filter(TELLING.asMatchPredicate()).collect(Collectors.toSet());
    piecesOf(sent).forEach(lost::remove);
    // Any sentence opens with a capital, and a rewritten one may open otherwise.
    piecesOf(written)
        .limit(1)
        .filter(first -> first.chars().allMatch(Character::isLetter))
        .forEach(lost::remove);
    return new Rewording(written, found, lost);
  }

  boolean changesAnything() {
    return !found.equals(written);
  }

  boolean leavesNothing() {
    return changesAnything() && found.isEmpty();
  }

  /** Returns a part of the written message, such as a template's value, as it was sent. */
  private String ofPart(String part) {
    if (!changesAnything()) {
      return part;
    }
    if (part.equals(written)) {
      return found;
    }
    int start = written.indexOf(part);
    if (start < 0) {
      return applyTo(part);
    }
    String rest = written.substring(start + part.length());
    boolean isFramed =
        found.startsWith(written.substring(0, start))
            && found.endsWith(rest)
            && start + rest.length() <= found.length();
    return isFramed ? found.substring(start, found.length() - rest.length()) : find(part, found);
  }

  /** Returns the user's words as they were sent, be they one part of the message or several. */
  String ofMessage(String words) {
    return written.contains(words) ? ofPart(words) : ofEachLine(words);
  }

  private String ofEachLine(String parts) {
    return parts.lines().allMatch(found::contains)
        ? parts
        : parts
            .lines()
            .map(line -> found.contains(line) ? line : ofPart(line))
            .collect(Collectors.joining("\n"));
  }

  /** Returns any text of the same turn without what was masked. */
  String applyTo(String text) {
    return PIECE
        .matcher(text.replace(written, found.isEmpty() ? MASK : found))
        .replaceAll(piece -> maskedOut.contains(piece.group()) ? MASK : "$0");
  }

  private static Stream<String> piecesOf(String text) {
    return PIECE.matcher(text).results().map(MatchResult::group);
  }

  /**
   * Returns the words as they were sent; empty if something else was sent in their place. Masks
   * work within lines, so the words are in the run of as many lines that is most like them. The
   * result is always a part of what was sent.
   */
  public static String find(String written, String sent) {
    if (sent.contains(written)) {
      return written;
    }
    List<String> lines = sent.strip().lines().toList();
    Set<String> wanted = wordsOf(written);
    int length = Math.min(lines.size(), (int) written.strip().lines().count());
    double[] likeness = lines.stream().mapToDouble(line -> likeness(line, wanted)).toArray();
    int best = 0;
    double lead = 0;
    for (int start = 1; start + length <= lines.size(); start++) {
      lead += likeness[start + length - 1] - likeness[start - 1];
      if (lead > 0) {
        best = start;
        lead = 0;
      }
    }
    String found = String.join("\n", lines.subList(best, best + length));
    if (3 * shared(wordsOf(found), wanted) >= wanted.size()) {
      return trimmed(found, written.strip());
    }
    return lines.size() == 1 ? sent : ""; // A translation, say, or a mask for the whole.
  }

  /** Counts the words in common, less a little for each that is not. */
  private static double likeness(String line, Set<String> wanted) {
    Set<String> words = wordsOf(line);
    long shared = shared(words, wanted);
    return words.isEmpty() ? 0 : (double) shared * shared / words.size();
  }

  /** Drops what shares a line with the words, such as a label, if their ends are not masked. */
  private static String trimmed(String found, String written) {
    String[] pieces = written.split("\\s+", -1);
    int start = Math.max(0, (" " + found).indexOf(" " + pieces[0] + " "));
    String last = pieces[pieces.length - 1];
    int end = found.lastIndexOf(" " + last);
    return found.substring(start, end < start ? found.length() : end + 1 + last.length());
  }

  static long shared(Set<String> words, Set<String> wanted) {
    return words.stream().filter(wanted::contains).count();
  }

  /** Returns the words as they are spelt, so that the mask "[EMAIL]" is not the word "email". */
  static Set<String> wordsOf(String text) {
    return Words.of(text).stream()
        .map(word -> text.substring(word.start(), word.end()))
        .collect(Collectors.toSet());
  }
}
