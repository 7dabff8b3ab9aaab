package dev.engram4j.internal.chat;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.text.OwnWords;
import dev.engram4j.internal.text.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the sentences in which a user lays down a rule, lifts one or makes a decision. It goes by
 * cue words and errs towards yes, since a sentence too many costs only its tokens.
 */
final class UserRules {
  private static final int CHARS_READ = 20_000;

  private static final Pattern SENTENCE_END =
      Pattern.compile("(?<!^\\d{1,2})[.!?]+[\"'”’)]*(?=\\s)|[。！？\\n]|\\z", Pattern.MULTILINE);

  private static final Pattern LIST_ITEM = Pattern.compile("(?:[-*•]|\\d{1,2}[.)])\\s.*");

  /** Where a clause starts, so that a verb there is an order. */
  private static final String CLAUSE =
      "(?:^\\W*|[,;:—–-]\\s*|\\b(?:please|and|but|so|just|you|also|to)\\s+)";

  private static final Pattern FIRM =
      cues(
          CLAUSE + "(?:never|always|don't|dont|do not|avoid|stop|only|no more|refrain)\\b",
          "\\b(?:must|mustn't|shall|forbidden|prohibited|off[- ]limits|hands off|untouched",
          "(?:not|n't) (?:allowed|permitted|to be)|should(?:n't| not| never| always| only)",
          "from (?:now|here) on|going forward|under no circumstances?|at all times|no matter what",
          "whatever you do|make sure|be sure to|rules?|constraints?|requirements?|policy",
          "without (?:asking|my)|(?:ask|check with) me|leave .{1,60} alone|stay (?:out of|away)",
          "decided|decision|agreed|chose|settled on|go(?:ing)? with|stick (?:to|with)",
          "changed? (?:my mind|of plans?)|scratch that|no longer|after all|you (?:may|can now)",
          "niemals|keinesfalls|darfst|ab jetzt|entschieden|nunca|jamás|a partir de ahora|decidido",
          "jamais|désormais|interdit|décidé)\\b|不要|必须|禁止|决定|ないで|必ず|никогда|нельзя");

  private static final Pattern MILD =
      cues(
          CLAUSE
              + "(?:use|keep|remember|note|skip|ignore|forget|answer|reply|respond|call me|no)\\b",
          "\\b(?:never|always|only|should|ha(?:ve|s) to|needs? to|cannot|can't|whenever|every time",
          "let's|we'll|we will|i'll take|prefer|rather|instead|anymore|actually|important",
          "(?:don't|do not) want|you can|is (?:fine|ok|okay)|at (?:most|least)|no more than",
          "off the table|out of the question|(?<=^\\W{0,3}|^\\w{2,12} )(?:all|every|each)",
          "budget|deadline|limit|immer|nie|siempre|toujours)\\b");

  /** Keyed by identity, and holding no text, so an entry goes with its episode. */
  private static final Cache<Episode, List<UserRule>> FOUND =
      Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

  /**
   * A sentence of a message.
   *
   * @param isFirm whether its cue is seldom found in anything but a rule or a decision
   */
  record UserRule(Range sentence, boolean isFirm) {}

  private UserRules() {}

  /** Returns the rules in order. Questions, quotations and pasted text hold none. */
  static List<UserRule> in(Episode message) {
    return FOUND.get(message, episode -> find(Clip.head(episode.text(), CHARS_READ)));
  }

  private static List<UserRule> find(String text) {
    String own = OwnWords.in(text).replace('’', '\'');
    List<UserRule> rules = new ArrayList<>();
    UserRule heading = null;
    Matcher end = SENTENCE_END.matcher(text);
    for (int start = 0; start < text.length() && end.find(); start = end.end()) {
      String sentence = own.substring(start, end.end()).strip();
      boolean asks = sentence.endsWith("?") || sentence.endsWith("？");
      boolean isFirm = FIRM.matcher(sentence).find();
      if (heading != null && LIST_ITEM.matcher(sentence).matches()) {
        // The items under "Rules for this job:" need no cue of their own.
        rules.add(new UserRule(new Range(start, end.end()), heading.isFirm()));
      } else if (!sentence.isEmpty()) {
        // "Could you please never do that?" is a rule all the same.
        boolean isRule =
            asks ? isFirm && sentence.contains("you") : isFirm || MILD.matcher(sentence).find();
        UserRule rule = new UserRule(new Range(start, end.end()), isFirm && !asks);
        if (isRule) {
          rules.add(rule);
        }
        heading = isRule && sentence.endsWith(":") ? rule : null;
      }
    }
    return List.copyOf(rules);
  }

  private static Pattern cues(String... alternatives) {
    return Pattern.compile(
        String.join("|", alternatives), Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CHARACTER_CLASS);
  }
}
