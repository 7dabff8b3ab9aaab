package dev.engram4j.internal.text;

import static java.util.regex.Pattern.CASE_INSENSITIVE;
import static java.util.regex.Pattern.COMMENTS;
import static java.util.regex.Pattern.UNICODE_CASE;

import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Secrets that a label announces, in prose ("my password is ...") or in configuration ({@code
 * API_KEY=...}). The weaker the label and its link to the value, the more the value itself must
 * look like a secret.
 */
final class LabelledSecrets {
  /**
   * Every label starts with one of these or ends in "key", and they are far quicker to look for.
   */
  private static final List<String> LABEL_STARTS =
      Stream.of(
              List.of("pass", "pw", "key", "token", "secret", "bearer", "authoriz", "pin", "cv"),
              Cue.FOREIGN_PASSWORD.phrases(),
              Cue.FOREIGN_PIN.phrases())
          .flatMap(List::stream)
          .toList();

  private static final int LONGEST_BEFORE_KEY = "encryption ".length();

  private static final Pattern LABELLED =
      Pattern.compile(
          """
          (?: (?<password> pass(?:word|wd|phrase|code|wort) | (?<![a-z])pwd? | (?<=_)pass
                         | (?:%s) (?:et|ni|m|miz)?+ )
            | (?<token> (?:api|access|secret|private|licen[cs]e|account|signing|encryption)[\\ _-]?key
                      | token | secret | bearer | authorization:\\ basic )
            | (?<pin> (?<![a-z])(?:pin(?:[\\ -]?(?:code|number|nummer))?|cv[vc]2?) | %s )
            | key )
          (?: (?<assigned> (?:\\\\?["']|\\*\\*)? \\h{0,8}+ (?:=>|:=|=(?!=)|[:：](?:\\*\\*)?) \\h{0,8}+ )
            | (?<said> (?:\\ (?:for|of|on|at|to|für|fürs|vom|von|zum|de|del|du|pour|para|do|da|di|per
                               |voor|van|för|til|till|от|для)(?:\\ [\\p{L}\\w.@'-]{1,40}+){1,4}?)?
                       (?:\\ (?:is|was|to|ist|lautet|war|heißt|est|c['’]est|es|era|é|è|är|er|jest|je
                              |adalah|là|это|[—–-])|['’]s|:)
                       (?:\\ (?:now|still|just|jetzt|nun|maintenant|ahora|agora|nu))?:?\\s{1,8}+
                     | \\h?+[是为為は는은]\\h?+ )
            | \\h )
          (?: (?<quote>\\\\?["'`“‘]) (?<quoted>(?:(?!\\k<quote>)[^\\n”’]){1,200}+) (?:\\k<quote>|[”’])
            | ["'`]?+ (?<bare>(?:(?![&;,][\\w\\ ]{1,20}+=|\\\\n)(?!です|입니다)[^\\s"`，。、])++) )"""
              .formatted(anyOf(Cue.FOREIGN_PASSWORD), anyOf(Cue.FOREIGN_PIN)),
          CASE_INSENSITIVE | UNICODE_CASE | COMMENTS);

  /** What stands in for a secret in documentation, templates and code. */
  private static final Pattern PLACEHOLDER =
      Pattern.compile(
          """
          \\[redacted.* | [$%]?[{<].* | (?-i:\\$[A-Z_]++) | \\$\\d | %s | [*x•.…?]++ | \\W{1,3}
          | your[\\ _-].* | null | none | nil | true | false | undefined
          | [a-z_]\\w*+[(\\[][\\w.,']*+[)\\]]*+ | [a-z_]++\\.[a-z_.]++(?:[(\\[].*)?
          | (?:https?:/|~|\\.)?/[a-z]++[/.].*""",
          CASE_INSENSITIVE | COMMENTS);

  private static final Pattern PLAIN_WORD =
      Pattern.compile("\\(?\\p{L}\\p{Ll}*+(?:['’/-]\\p{L}\\p{Ll}*+)*+|\\p{Lu}++");

  /** In these scripts the "value" is the rest of a sentence, such as "what?" or "forgotten". */
  private static final Pattern UNSPACED =
      Pattern.compile("[\\p{IsHan}\\p{IsHiragana}\\p{IsKatakana}\\p{IsHangul}]");

  private static final Pattern CLAUSE_END =
      Pattern.compile(
          "[.,;!)，。、]|です|입니다|\\h{0,8}+(?:\\R|$)| (?:and|but|so|if|und|aber|et|mais|y|pero|e|en|maar)\\b");
  private static final String CLOSING_PUNCTUATION = ".,;:?)]}'。，";

  /**
   * A value that is no secret may contain the next label, so it is scanned again, but only up to
   * this length, to keep the time linear.
   */
  private static final int REREAD_CHARS = 256;

  private LabelledSecrets() {}

  /** Sets the bit of each character that belongs to such a secret. */
  static void mark(String text, BitSet secret) {
    BitSet starts = possibleLabels(text);
    Matcher match = LABELLED.matcher(text).useTransparentBounds(true);
    for (int from = starts.nextSetBit(0); from >= 0; from = starts.nextSetBit(from)) {
      if (!match.region(from, text.length()).lookingAt()) {
        from++;
        continue;
      }
      boolean quoted = match.start("quoted") >= 0;
      int start = match.start(quoted ? "quoted" : "bare");
      int end = match.end(quoted ? "quoted" : "bare");
      while (!quoted && end > start && CLOSING_PUNCTUATION.indexOf(text.charAt(end - 1)) >= 0) {
        end--;
      }
      boolean endsClause = CLAUSE_END.matcher(text).region(end, text.length()).lookingAt();
      if (end > start && isSecret(match, text.substring(start, end), quoted, endsClause)) {
        secret.set(start, end);
        from = end;
      } else {
        from = match.end() - start > REREAD_CHARS ? match.end() : match.start() + 1;
      }
    }
  }

  /** Returns the indexes at which a label may start. */
  private static BitSet possibleLabels(String text) {
    // Folded one character at a time, as the pattern does, so that the indexes stay the same.
    char[] chars = text.toCharArray();
    for (int i = 0; i < chars.length; i++) {
      chars[i] = Character.toLowerCase(Character.toUpperCase(chars[i]));
    }
    String folded = new String(chars);
    BitSet starts = new BitSet();
    for (String cue : LABEL_STARTS) {
      int before = cue.equals("key") ? LONGEST_BEFORE_KEY : 0;
      for (int at = folded.indexOf(cue); at >= 0; at = folded.indexOf(cue, at + 1)) {
        starts.set(Math.max(0, at - before), at + 1);
      }
    }
    return starts;
  }

  private static String anyOf(Cue labels) {
    return String.join("|", labels.phrases()).replace(" ", "\\ ");
  }

  static boolean isPlaceholder(String value) {
    return PLACEHOLDER.matcher(value).matches();
  }

  private static boolean isSecret(Matcher match, String value, boolean quoted, boolean endsClause) {
    if (isPlaceholder(value)) {
      return false;
    }
    boolean assigned = match.start("assigned") >= 0;
    boolean linked = assigned || match.start("said") >= 0;
    boolean digits = value.chars().anyMatch(Character::isDigit);
    boolean mixed = digits && value.chars().anyMatch(Character::isLetter) && !value.contains(" ");
    boolean plain = PLAIN_WORD.matcher(value).matches();

    if (match.start("password") >= 0) {
      if (!linked) {
        return mixed && value.length() >= 6;
      }
      if (quoted) {
        return true;
      }
      if (value.length() < 4
          || UNSPACED.matcher(value).lookingAt()
          || (!digits && Cue.ABOUT_PASSWORD.is(value))) {
        return false;
      }
      boolean equated = assigned && match.group("assigned").contains("=");
      boolean count = value.length() < 6 && !endsClause && !mixed;
      return equated || (plain ? endsClause : !count);
    }
    if (match.start("pin") >= 0) {
      return (linked || (match.group("pin").length() == 3 && endsClause))
          && value.matches("\\d{3,8}");
    }
    if (match.start("token") >= 0) {
      if (mixed) {
        return value.length() >= (linked ? 8 : 12);
      }
      return value.length() >= 16 && !value.contains(" ") && isRandom(value, linked);
    }
    // "Key" alone also names cache keys and primary keys, which are often hashes or UUIDs.
    return mixed && value.length() >= 20 && isRandom(value, false);
  }

  /**
   * Tells Base64 and its kin from identifiers, by how often the case changes. After a firm label,
   * one unbroken run in a single case will do as well.
   */
  private static boolean isRandom(String value, boolean firmLabel) {
    int changes = 0;
    for (int i = 1; i < value.length(); i++) {
      if (Character.isUpperCase(value.charAt(i)) != Character.isUpperCase(value.charAt(i - 1))) {
        changes++;
      }
    }
    return changes * 10 >= value.length() * 3
        || (firmLabel && changes == 0 && value.chars().allMatch(Character::isLetterOrDigit));
  }
}
