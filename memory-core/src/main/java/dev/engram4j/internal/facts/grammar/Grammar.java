package dev.engram4j.internal.facts.grammar;

import dev.engram4j.internal.facts.grammar.Rule.RuleMatch;
import dev.engram4j.internal.facts.grammar.Rule.Step;
import dev.engram4j.internal.facts.grammar.Rule.Topic;
import dev.engram4j.internal.facts.grammar.RuleSlot.Filling;
import dev.engram4j.internal.support.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The rules of {@code grammar.txt}, which describes its own format. The first that fits wins. */
final class Grammar {
  static final Grammar ENGLISH = new Grammar(Resources.text(Grammar.class, "grammar.txt"));

  private final List<Rule> statements = new ArrayList<>();
  private final List<Rule> endings = new ArrayList<>();

  private Grammar(String source) {
    for (String section : source.replaceAll("(?m)^#.*", "").strip().split("\\R+(?=\\S)", -1)) {
      List<String> lines = section.lines().map(String::strip).filter(l -> !l.isEmpty()).toList();
      Topic topic = topic(List.of(lines.get(0).split(" +")));
      for (String line : lines.subList(1, lines.size())) {
        (line.startsWith("-") ? endings : statements).add(rule(topic, line.substring(1)));
      }
    }
  }

  /** Returns the rule by which a clause states a fact, of those whose condition is met. */
  Optional<RuleMatch> statement(List<Token> words, Predicate<Topic> isMet) {
    return first(statements, words, isMet);
  }

  /** Returns the rule by which a clause ends a fact. */
  Optional<RuleMatch> ending(List<Token> words) {
    return first(endings, words, topic -> true);
  }

  private static Optional<RuleMatch> first(
      List<Rule> rules, List<Token> words, Predicate<Topic> isMet) {
    for (Rule rule : rules) {
      Optional<RuleMatch> match = rule.match(words);
      if (match.isPresent() && isMet.test(rule.topic())) {
        return match;
      }
    }
    return Optional.empty();
  }

  private static Topic topic(List<String> heading) {
    return new Topic(
        List.of(heading.get(0).split("\\|")),
        heading.contains("one"),
        heading.contains("pinned"),
        heading.contains("weak"),
        heading.contains("general"),
        Double.parseDouble(heading.get(1)),
        setting(heading, "opposite="),
        setting(heading, "days=").map(days -> Duration.ofDays(Integer.parseInt(days))),
        setting(heading, "given="),
        setting(heading, "if=").map(MessageCue::valueOf),
        setting(heading, "breaks="));
  }

  private static Optional<String> setting(List<String> heading, String prefix) {
    return heading.stream()
        .filter(item -> item.startsWith(prefix))
        .map(item -> item.substring(prefix.length()))
        .findFirst();
  }

  private static Rule rule(Topic topic, String line) {
    String[] sentence = line.split(" :: ", 2);
    String[] value = sentence[0].split(" => ", 2);
    List<Step> steps = Arrays.stream(value[0].strip().split(" +")).map(Grammar::step).toList();
    return new Rule(topic, steps, second(value), second(sentence));
  }

  private static Optional<String> second(String[] parts) {
    return parts.length > 1 ? Optional.of(parts[1].strip()) : Optional.empty();
  }

  private static Step step(String item) {
    boolean optional = item.startsWith("[");
    String bare = optional ? inside(item) : item;
    if (bare.startsWith("{")) {
      String name = inside(bare).split("[:~^]", 2)[0];
      return new Step(slot(inside(bare)), Optional.of(name), optional);
    }
    return new Step(
        slot(bare.startsWith("<") ? inside(bare) : "|" + bare), Optional.empty(), optional);
  }

  private static RuleSlot slot(String spec) {
    if (spec.equals("|$")) {
      return (words, at) ->
          at == words.size() ? Optional.of(Filling.of(at, at, List.of())) : Optional.empty();
    }
    if (spec.startsWith("|")) {
      return RuleSlot.listed(new WordList(List.of(spec.substring(1).split("\\|"))));
    }
    String[] parts = spec.split("[:~^]", 2);
    RuleSlot slot = RuleSlot.named(parts[0]);
    if (parts.length == 1) {
      return slot;
    }
    WordList list = Lexicon.list(parts[1]);
    if (spec.contains("^")) {
      return slot.where(value -> list.ends(value) || value.stream().anyMatch(Token::isTitle));
    }
    return spec.contains(":")
        ? slot.where(list::ends)
        : slot.where(list::occursIn, value -> value.get(0).isCapitalised());
  }

  private static String inside(String bracketed) {
    return bracketed.substring(1, bracketed.length() - 1);
  }
}
