package dev.engram4j.internal.text;

import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Secrets that their shape gives away. Every repetition in these patterns is bounded or possessive,
 * so that no text makes them backtrack far.
 */
final class ShapedSecrets {
  private static final Pattern DIGIT_OR_LONG_RUN = Pattern.compile("\\d|[A-Za-z]{16}");

  /**
   * The prefixes and lengths that card issuers use. Requiring them keeps most timestamps and order
   * numbers from being redacted.
   */
  private static final Pattern ISSUED =
      Pattern.compile(
          "4\\d{12}(?:\\d{3}){0,2}|(?:5[0-8]|2[2-7])\\d{14}|3[47]\\d{13}|3[0689]\\d{12}"
              + "|(?:35|6\\d)\\d{14,17}");

  private static final List<Shape> SHAPES =
      List.of(
          // A private key, to its last line or, if it was cut off, as far as the Base64 goes.
          new Shape(
              text -> text.contains("PRIVATE KEY"),
              """
              (-----BEGIN[A-Z0-9\\ ]{1,30}PRIVATE\\ KEY(?:\\ BLOCK)?-----
                (?: (?:[^-]++|-(?!----))*+ -----END[A-Z0-9\\ ]{1,50}-----
                  | (?:(?:\\s|\\\\[rn])*+[A-Za-z0-9+/=]{16,}+)++ ))""",
              secret -> true),
          // The password of a URL, which may itself hold an @.
          new Shape(
              text -> text.contains("://"),
              """
              ://[^\\s/:"\\[]{0,128}+: (?!\\d{1,5}[/?\\#,;')])
              ([^\\s"@]{1,256}+ (?:@[^\\s"@/?,;]{0,64}+(?=@)){0,8}+) @""",
              ShapedSecrets::isNoPlaceholder),
          new Shape(
              text -> text.contains("curl "),
              "\\s(?:-u|--user)\\ ['\"]?[^\\s:]{1,128}+:(?!//)([^\\s'\"]++)",
              ShapedSecrets::isNoPlaceholder),
          // A vendor's prefix, or a made-up one that says what it is, as in acme_live_....
          new Shape(
              ShapedSecrets::hasLongWord,
              """
              (?:(?<![\\w-])|(?<=\\\\[nrt]))
              ( (?: sk[-_] | gh[pousr]_ | github_pat_ | gl(?:pat|rt|dt)- | xox[abeprs]- | xapp-
                  | hf_ | npm_ | pypi-Ag | gsk_ | xai- | pplx- | r8_ | do[opr]_v1_ | shp(?:at|ss)_
                  | whsec_ | GOCSPX- | AIza ) [\\w-]{16,}+
              | [A-Za-z]{2,12}[-_](?:live|test|prod|secret|api|key|pat|sk|token)[-_]
                  (?=[A-Za-z]{0,64}+\\d)[A-Za-z0-9]{16}[\\w-]*+
              | (?:AKIA|ASIA)[A-Z0-9]{16}\\b
              | (?:ya29|SG|hvs)\\.[\\w-]{20,}+(?:\\.[\\w-]++)*+
              | eyJ[\\w-]{8,}+(?:\\.[\\w-]++){2,4}+ )""",
              secret -> DIGIT_OR_LONG_RUN.matcher(secret.substring(3)).find()),
          new Shape(
              text -> text.contains("hooks"),
              "(?:hooks\\.slack\\.com/services|discord\\.com/api/webhooks)/([\\w/-]{20,}+)",
              secret -> true),
          new Shape(
              ShapedSecrets::hasManyDigits,
              """
              (?<![A-Za-z0-9_])(?<!\\d[.,])
              ( \\d{13,19}+
              | \\d{4}([\\h.-])(?:\\d{4}\\2\\d{4}\\2\\d{4}|\\d{6}\\2\\d{4,5}+) )
              (?![A-Za-z0-9_]|\\.\\d)""",
              ShapedSecrets::isCardNumber));

  private ShapedSecrets() {}

  /** Sets the bit of each character that belongs to such a secret. */
  static void mark(String text, BitSet secret) {
    for (Shape shape : SHAPES) {
      if (shape.mayOccurIn().test(text)) {
        Matcher match = shape.pattern().matcher(text);
        while (match.find()) {
          if (shape.confirms().test(match.group(1))) {
            secret.set(match.start(1), match.end(1));
          }
        }
      }
    }
  }

  private static boolean isNoPlaceholder(String value) {
    return !LabelledSecrets.isPlaceholder(value);
  }

  private static boolean hasLongWord(String text) {
    int run = 0;
    for (int i = 0; i < text.length() && run < 19; i++) {
      run = text.charAt(i) > ' ' ? run + 1 : 0;
    }
    return run == 19;
  }

  private static boolean hasManyDigits(String text) {
    return text.chars().filter(c -> c >= '0' && c <= '9').count() >= 13;
  }

  private static boolean isCardNumber(String written) {
    String digits = written.replaceAll("\\D", "");
    int luhnSum = 0;
    for (int i = 0; i < digits.length(); i++) {
      int digit = digits.charAt(digits.length() - 1 - i) - '0';
      luhnSum += i % 2 == 0 ? digit : digit * 2 % 10 + digit / 5;
    }
    return luhnSum % 10 == 0 && ISSUED.matcher(digits).matches();
  }

  /**
   * One kind of secret.
   *
   * @param mayOccurIn a quick test that spares ordinary text the pattern
   * @param pattern its first group is the candidate
   * @param confirms has the last word on a candidate
   */
  private record Shape(Predicate<String> mayOccurIn, Pattern pattern, Predicate<String> confirms) {
    Shape(Predicate<String> mayOccurIn, String pattern, Predicate<String> confirms) {
      this(mayOccurIn, Pattern.compile(pattern, Pattern.COMMENTS), confirms);
    }
  }
}
