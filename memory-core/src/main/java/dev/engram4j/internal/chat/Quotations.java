package dev.engram4j.internal.chat;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.EpisodeKind;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.Range;
import dev.engram4j.internal.text.Sentence;
import dev.engram4j.internal.text.Sentence.Instruction;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Chooses which of a user's words the digest repeats. */
final class Quotations {
  private static final int OPENING_CHARS = 1_000;
  private static final int LAST_TASK_CHARS = 3_000;
  private static final int TASK_CHARS = 600;
  private static final int MOST_TASKS = 3;
  private static final int RULE_CHARS = 400;

  // What all firm rules together may take, and all others.
  private static final int FIRM_CHARS = 3_000;
  private static final int MILD_CHARS = 1_000;

  /** The kinds that an application, or a cue phrase, gives to a message that settles something. */
  private static final Set<EpisodeKind> SETTLING =
      Set.of(EpisodeKind.DECISION, EpisodeKind.CORRECTION, EpisodeKind.PREFERENCE);

  private static final int CHARS_READ = 20_000;

  /** Keyed by identity, and holding no text, so an entry goes with its episode. */
  private static final Cache<Episode, List<UserRule>> RULES =
      Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

  /** A sentence in which the user lays down a rule, lifts one or makes a decision. */
  private record UserRule(Range sentence, boolean isFirm) {}

  private record Quotation(int message, int start, String label, String text) {}

  private final List<Quotation> chosen = new ArrayList<>();
  private final List<Quotation> firm = new ArrayList<>();
  private final List<Quotation> mild = new ArrayList<>();

  private Quotations() {}

  /**
   * Returns the opening request, the last tasks, and the rules and decisions, in the order in which
   * they were said.
   *
   * @param messages the user's messages that the model is not sent
   * @param turnsWithSteps the ids of the turns in which tools ran, whose messages are tasks
   */
  static List<String> of(List<Episode> messages, Episode opening, Set<String> turnsWithSteps) {
    Quotations quotations = new Quotations();
    int tasks = 0;
    for (int at = messages.size() - 1; at >= 0; at--) {
      Episode message = messages.get(at);
      int chars = 0;
      if (turnsWithSteps.contains(message.turnId()) && ++tasks <= MOST_TASKS) {
        chars = tasks == 1 ? LAST_TASK_CHARS : TASK_CHARS;
      }
      boolean opens = message.serial() == opening.serial();
      quotations.offer(
          at,
          message,
          opens ? "(first message) " : "(task) ",
          opens ? Math.max(chars, OPENING_CHARS) : chars);
    }
    quotations.choose(quotations.firm, FIRM_CHARS);
    quotations.choose(quotations.mild, MILD_CHARS);
    return quotations.chosen.stream()
        .sorted(Comparator.comparingInt(Quotation::message).thenComparingInt(Quotation::start))
        .map(quotation -> quotation.label() + quotation.text())
        .toList();
  }

  /** Quotes up to so many characters of a message, and notes the rules that those leave out. */
  private void offer(int at, Episode message, String label, int chars) {
    String quoted = chars == 0 ? "" : Clip.ends(message.text(), chars);
    if (!quoted.isEmpty()) {
      chosen.add(new Quotation(at, -1, label, quoted));
    }
    List<UserRule> rules = RULES.get(message, Quotations::rulesIn);
    for (UserRule rule : rules) {
      String sentence = Clip.ends(rule.sentence().of(message.text()), RULE_CHARS);
      if (!quoted.contains(sentence)) {
        (rule.isFirm() ? firm : mild).add(new Quotation(at, rule.sentence().start(), "", sentence));
      }
    }
    if (rules.isEmpty() && quoted.isEmpty() && SETTLING.contains(message.kind())) {
      mild.add(new Quotation(at, 0, "", Clip.ends(message.text(), RULE_CHARS)));
    }
  }

  private static List<UserRule> rulesIn(Episode message) {
    List<UserRule> rules = new ArrayList<>();
    Instruction heading = Instruction.NONE;
    for (Sentence sentence : ParsedMessage.of(message.text()).head(CHARS_READ).sentences()) {
      // The items under "Rules for this job:" need no cue of their own.
      boolean isItem = heading != Instruction.NONE && Cue.LIST_ITEM.starts(sentence.ownWords());
      Instruction instruction = isItem ? heading : sentence.instruction();
      if (instruction != Instruction.NONE) {
        rules.add(new UserRule(sentence.range(), instruction == Instruction.FIRM));
      }
      if (!isItem && !sentence.ownWords().isEmpty()) {
        heading = sentence.introduces() ? instruction : Instruction.NONE;
      }
    }
    return rules;
  }

  /**
   * Takes rules from both ends in turn: the first set the terms of a conversation, and the last may
   * change them. A rule that was repeated is quoted where it was last said.
   */
  private void choose(List<Quotation> newestFirst, int chars) {
    Set<String> seen = new HashSet<>();
    List<Quotation> rules = new ArrayList<>(newestFirst);
    rules.removeIf(rule -> !seen.add(rule.text()));
    int left = chars;
    for (int i = 0; i < rules.size(); i++) {
      Quotation rule = rules.get(i % 2 == 0 ? i / 2 : rules.size() - 1 - i / 2);
      left -= rule.text().length();
      if (left < 0) {
        return;
      }
      chosen.add(rule);
    }
  }
}
