package dev.engram4j.internal.facts.grammar;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.FactDraft;
import dev.engram4j.internal.facts.grammar.Rule.RuleMatch;
import dev.engram4j.internal.facts.grammar.RuleSlot.Filling;
import dev.engram4j.internal.facts.grammar.RuleSlot.ListItem;
import dev.engram4j.internal.text.Days;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One value that a matched clause gives: its key, its sentence and the time for which it holds. */
final class MatchedClause {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{([a-z-]+)}");
  private static final WordList POINTER = Lexicon.list("pointer");
  private static final WordList TAIL = Lexicon.list("tail");
  private static final Duration FOR_NOW = Duration.ofDays(30);
  private static final int LONGEST_TAIL = 14;

  private final Rule rule;
  private final Subject subject;
  private final EpisodicEntry episode;
  private final List<Token> clause;
  private final List<Token> words;
  private final Optional<Days> when;
  private final Map<String, String> slots = new LinkedHashMap<>();

  /** Returns one for each item if the clause lists several, and otherwise just one. */
  static List<MatchedClause> of(RuleMatch match, Subject subject, EpisodicEntry episode) {
    List<Token> clause = match.clause();
    List<Token> kept = clause.subList(0, selfContainedEnd(clause, match.end()));
    Filling list = match.slots().getOrDefault("things", match.slots().get("parts"));
    if (list == null) {
      return List.of(new MatchedClause(match, kept, List.of(), subject, episode));
    }
    List<MatchedClause> matched = new ArrayList<>();
    for (ListItem item : list.items()) {
      if (match.rule().topic().general() && isParticular(item, clause, kept.size())) {
        continue;
      }
      List<Token> words = new ArrayList<>(kept.subList(0, list.from()));
      words.addAll(kept.subList(item.from(), item.to()));
      if (item.to() == list.to()) {
        words.addAll(kept.subList(list.to(), kept.size()));
      }
      matched.add(new MatchedClause(match, words, item.value(), subject, episode));
    }
    return matched;
  }

  /**
   * Returns whether an item is too specific for a general fact: "the second recipe" depends on the
   * conversation, and "films that ..." on a clause that is cut off.
   */
  private static boolean isParticular(ListItem item, List<Token> clause, int kept) {
    boolean named = item.value().stream().anyMatch(Token::isTitle);
    boolean definite = clause.get(item.from()).is("the") && item.value().size() > 1;
    boolean narrowed =
        item.to() == kept && Token.formAt(clause, kept).matches("that|which|who|where");
    return !named && (definite || narrowed);
  }

  private MatchedClause(
      RuleMatch match,
      List<Token> words,
      List<Token> item,
      Subject subject,
      EpisodicEntry episode) {
    this.rule = match.rule();
    this.subject = subject;
    this.episode = episode;
    this.clause = match.clause();
    this.words = dated(words);
    this.when = When.in(clause, today()).map(When::days);
    for (Map.Entry<String, Filling> slot : match.slots().entrySet()) {
      boolean isList = slot.getKey().equals("things") || slot.getKey().equals("parts");
      List<Token> value = isList ? item : slot.getValue().items().get(0).value();
      slots.put(slot.getKey(), Token.join(subject.shift(value)));
    }
  }

  Rule.Topic topic() {
    return rule.topic();
  }

  List<String> keys() {
    return topic().keys().stream()
        .map(key -> fill(key).toLowerCase(Locale.ROOT).replace(' ', '_'))
        .toList();
  }

  /** Returns the value, which is empty if an ending is about all of the key's values. */
  String value() {
    return rule.value()
        .map(this::fill)
        .orElseGet(
            () ->
                slots.entrySet().stream()
                    .filter(slot -> !slot.getKey().equals("old"))
                    .filter(slot -> !topic().keys().get(0).contains("{" + slot.getKey() + "}"))
                    .map(Map.Entry::getValue)
                    .collect(Collectors.joining(" ")));
  }

  /** Returns the value that this one takes the place of, as in "I switched from A to B". */
  Optional<String> replaced() {
    return Optional.ofNullable(slots.get("old"));
  }

  /** Returns whether the user said that it holds only for a while. */
  boolean isTemporary() {
    return statedEnd().isPresent();
  }

  /** Returns whether it tells of a change so old that another may have followed. */
  boolean isLongPast() {
    return isPast()
        && (Lexicon.list("long-ago").occursIn(clause)
            || (Lexicon.list("stage").occursIn(clause) && !Lexicon.list("job").ends(clause))
            || clause.stream().anyMatch(word -> word.form().matches("(19|20)\\d\\d")));
  }

  FactDraft draft(String value) {
    String sentence = rule.sentence().map(this::fill).orElseGet(() -> subject.retell(words));
    FactDraft draft =
        FactDraft.of(keys().get(0), value)
            .subject(subject.id())
            .text(Character.toUpperCase(sentence.charAt(0)) + sentence.substring(1) + ".")
            .importance(topic().importance())
            .episodeIds(List.of(episode.id()));
    Optional<Instant> start =
        when.filter(days -> days.last().isBefore(today())).map(days -> startOf(days.first()));
    Optional<Instant> end = statedEnd().or(() -> topic().lasts().map(episode.time()::plus));
    draft = start.map(draft::validFrom).orElse(draft);
    return end.filter(time -> time.isBefore(Instant.parse("9999-01-01T00:00:00Z")))
        .map(draft::expiresAt)
        .orElse(draft);
  }

  private Optional<Instant> statedEnd() {
    if (isPast() || Lexicon.list("onset").occursIn(clause)) {
      return Optional.empty();
    }
    boolean isForNow = Lexicon.list("for-now").occursIn(clause);
    return when.filter(days -> !days.last().isBefore(today()))
        .map(days -> startOf(days.last().plusDays(1)))
        .or(() -> isForNow ? Optional.of(episode.time().plus(FOR_NOW)) : Optional.empty());
  }

  private boolean isPast() {
    String verb = Token.formAt(clause, 1);
    return Verbs.isPast(verb.equals("have") ? Token.formAt(clause, 2) : verb);
  }

  private String fill(String template) {
    return PLACEHOLDER
        .matcher(template)
        .replaceAll(found -> Matcher.quoteReplacement(placeholder(found.group(1))));
  }

  private String placeholder(String name) {
    return switch (name) {
      case "who" -> subject.name();
      case "said" -> Token.join(words);
      case "predicate" -> Token.join(subject.shift(words).subList(predicateStart(), words.size()));
      default -> slots.getOrDefault(name, "");
    };
  }

  private int predicateStart() {
    int at = 1;
    while (at < words.size() - 1 && Lexicon.list("helper").isAt(words, at)) {
      at++;
    }
    return at;
  }

  private List<Token> dated(List<Token> said) {
    List<Token> dated = new ArrayList<>(said);
    When.in(said, today())
        .ifPresent(
            time -> {
              boolean governed = Lexicon.list("before-date").isAt(said, time.from() - 1);
              dated.subList(time.from(), time.to()).clear();
              dated.add(time.from(), Token.of(time.days().inWords(!governed)));
            });
    return dated;
  }

  /**
   * Returns where to cut the clause, so as to drop trailing words that mean nothing outside the
   * conversation, such as "with them".
   */
  private static int selfContainedEnd(List<Token> clause, int matched) {
    if (Token.formAt(clause, matched).equals("and")) {
      return matched; // Had an item of a list followed, the rule would have taken it.
    }
    int boundary = matched;
    int at = matched;
    while (at < clause.size()) {
      int time = When.lengthAt(clause, at);
      if (TAIL.isAt(clause, at) && !Lexicon.list("function").isAt(clause, at - 1)) {
        boundary = at;
      }
      if (time == 0 && (POINTER.isAt(clause, at) || at - matched > LONGEST_TAIL)) {
        return boundary;
      }
      at += Math.max(1, time);
    }
    return clause.size();
  }

  private LocalDate today() {
    return LocalDate.ofInstant(episode.time(), episode.zone());
  }

  private Instant startOf(LocalDate day) {
    return day.atStartOfDay(episode.zone()).toInstant();
  }
}
