package dev.engram4j.internal.text;

import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Set;

/** Finds names by their spelling: runs of capitalised words, and codes such as ERR_4021. */
public final class Entities {
  private static final int MOST_NAMES = 64;
  private static final int LONGEST_NAME = 80;

  private Entities() {}

  /** Returns up to 64 names, normalised, in order of appearance. */
  public static Set<String> namesIn(String text) {
    Set<String> names = new LinkedHashSet<>();
    int at = 0;
    boolean opensSentence = true;
    while (at < text.length() && names.size() < MOST_NAMES) {
      char c = text.charAt(at);
      if (!Character.isLetterOrDigit(c)) {
        opensSentence |= ".!?:\n".indexOf(c) >= 0;
        at++;
        continue;
      }
      int first = wordEnd(text, at);
      int end = first;
      if (isName(text, at, end)) {
        while (text.startsWith(" ", end) && isName(text, end + 1, wordEnd(text, end + 1))) {
          end = wordEnd(text, end + 1);
        }
        boolean shown = !opensSentence || end > first || opensAsName(text, at, end);
        if (shown && end - at <= LONGEST_NAME) {
          names.add(text.substring(at, end).toLowerCase(Locale.ROOT));
        }
      }
      opensSentence = false;
      at = end;
    }
    return names;
  }

  /** Returns a name as {@link #namesIn} would spell it. */
  public static String normalize(String name) {
    String plain = name.strip().toLowerCase(Locale.ROOT).replaceAll("\\s+", " ");
    return plain.replaceFirst("^(?:(?:the|my|project|dr|mr|mrs|ms|prof)\\.? ){1,3}", "");
  }

  private static int wordEnd(String text, int from) {
    int at = from;
    while (at < text.length() && (Character.isLetterOrDigit(text.charAt(at)) || joins(text, at))) {
      at++;
    }
    return at;
  }

  private static boolean joins(String text, int at) {
    return "_-".indexOf(text.charAt(at)) >= 0
        && at + 1 < text.length()
        && Character.isLetterOrDigit(text.charAt(at + 1));
  }

  private static boolean isName(String text, int from, int to) {
    return to - from > 1
        && to - from <= LONGEST_NAME
        && Character.isLetter(text.charAt(from))
        && hasCapital(text, from, to)
        && !Trait.NO_NAME.isOf(text.substring(from, to).toLowerCase(Locale.ROOT))
        && !text.startsWith("'t", to)
        && !text.startsWith("’t", to);
  }

  /** Any word is capitalised at the start of a sentence, so a name there needs another sign. */
  private static boolean opensAsName(String text, int from, int to) {
    return hasCapital(text, from + 1, to)
        || text.startsWith("'s", to)
        || text.startsWith("’s", to)
        || (from == 0 && to == text.length())
        || (text.startsWith(" ", to)
            && !text.startsWith("ing", to - 3)
            && Trait.PREDICATE.isOf(text.substring(to + 1, wordEnd(text, to + 1))));
  }

  private static boolean hasCapital(String text, int from, int to) {
    return text.substring(from, to).chars().anyMatch(Character::isUpperCase);
  }
}
