package dev.engram4j.internal.facts.grammar;

import dev.engram4j.internal.facts.grammar.RuleSlot.Filling;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One way of stating, or of ending, one kind of fact.
 *
 * @param value a template of the value; by default, what fills the slots
 * @param sentence a template of the sentence; by default, the clause in the third person
 */
record Rule(Topic topic, List<Step> steps, Optional<String> value, Optional<String> sentence) {
  private static final WordList TAIL = Lexicon.list("circumstance");

  /**
   * What the rules under one heading have in common.
   *
   * @param keys the key to state, and any others in which to look for a value that has ended
   * @param weak whether its rules are too unsure to replace a value
   * @param general whether its facts hold of a whole kind of thing
   * @param opposite a key that cannot hold the same value, as dislikes for likes
   * @param lasts how long such a fact holds if the user does not say
   * @param given what must be known, or have changed, for its rules to apply
   * @param cue what the message must show for its rules to apply
   * @param breaks a key whose values may rule this one out, as a diet does a food
   */
  record Topic(
      List<String> keys,
      boolean single,
      boolean pinned,
      boolean weak,
      boolean general,
      double importance,
      Optional<String> opposite,
      Optional<Duration> lasts,
      Optional<String> given,
      Optional<MessageCue> cue,
      Optional<String> breaks) {}

  /** A slot in a rule. What fills it is kept if it has a name. */
  record Step(RuleSlot slot, Optional<String> name, boolean optional) {}

  /** A rule that fits a clause up to an index, after which come only circumstances. */
  record RuleMatch(Rule rule, List<Token> clause, Map<String, Filling> slots, int end) {}

  Optional<RuleMatch> match(List<Token> words) {
    return match(words, 0, 0, Map.of());
  }

  private Optional<RuleMatch> match(
      List<Token> words, int index, int at, Map<String, Filling> slots) {
    if (index == steps.size()) {
      return at == words.size() || TAIL.isAt(words, at)
          ? Optional.of(new RuleMatch(this, words, slots, at))
          : Optional.empty();
    }
    Step step = steps.get(index);
    Optional<RuleMatch> match =
        step.slot
            .read(words, at)
            .flatMap(filling -> match(words, index + 1, filling.to(), with(slots, step, filling)));
    return match.isEmpty() && step.optional ? match(words, index + 1, at, slots) : match;
  }

  private static Map<String, Filling> with(Map<String, Filling> slots, Step step, Filling filling) {
    if (step.name.isEmpty()) {
      return slots;
    }
    Map<String, Filling> more = new LinkedHashMap<>(slots);
    more.put(step.name.get(), filling);
    return more;
  }
}
