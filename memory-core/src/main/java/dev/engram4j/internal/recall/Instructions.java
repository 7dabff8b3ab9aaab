package dev.engram4j.internal.recall;

import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.embed.Mark;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.Note;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.Pages;
import dev.engram4j.internal.text.Range;
import dev.engram4j.internal.text.RequestWording;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.stream.Stream;

/** Finds the sentences in which the owner has said how to answer from now on. */
public final class Instructions {
  /** The key of an instruction that the application has set, or has lifted. */
  public static final String KEY = "instruction";

  /** The keys under which extractors note an instruction. */
  private static final Set<String> KEYS = Set.of(KEY, "answer_style", "answer_language");

  // The probability that it takes: with a word such as "always", and without one. A false
  // instruction would come with every message, so most of all the second is high.
  private static final double WITH_CUE = 0.5;
  private static final double WITHOUT_CUE = 0.8;

  /** What it takes to count as the later word on an instruction. */
  static final double AMENDS = 0.2;

  /** The cosine from which a later sentence is on the matter of an instruction. */
  private static final double SAME_MATTER = 0.25;

  /**
   * Without such a word, an order that is less likely than this to last is for the task at hand.
   */
  private static final double LASTING = 0.65;

  /** In a longer message, an order without such a word is for the task that the rest sets. */
  private static final int SHORT_CHARS = 200;

  /** What the probabilities that it lasts and that it tells of a change must add up to. */
  private static final double UNDOES = 0.6;

  private static final int MOST_READ = 100;

  private final Match match;
  private final Quotes quotes;
  private final StatementTable table;

  Instructions(Match match, Quotes quotes) {
    this.match = match;
    this.quotes = quotes;
    table = match.table.statements;
  }

  /** Returns whether a pinned fact says how to answer. */
  public static boolean isOne(SemanticFact fact) {
    return KEYS.contains(fact.key()) && fact.subject().equals(SemanticFact.USER);
  }

  /**
   * Returns the serials of the episodes that may give, change or lift an instruction, newest first.
   */
  public static List<Long> sourcesIn(SearchIndex index) {
    EpisodeTable episodes = index.episodes();
    return StatementTable.newestFirst(episodes.statements.instructions)
        .filter(episodes::isTold)
        .mapToObj(episodes.statements::row)
        .filter(row -> isStanding(row, episodes) || mayUndo(row, episodes))
        .map(row -> episodes.serial(row.doc()))
        .distinct()
        .toList();
  }

  /** Returns those that have not been lifted, newest first and each wording once. */
  List<Row> search() {
    if (match.query.profile.statements() == 0) {
      return List.of();
    }
    Stream<Row> ofFacts =
        match.facts.pinned.stream()
            .filter(Instructions::isOne)
            .flatMap(fact -> quotes.sentenceOf(fact).stream());
    List<Row> possible =
        StatementTable.newestFirst(table.instructions)
            .limit(MOST_READ)
            .mapToObj(table::row)
            .filter(this::isOwners)
            .toList();
    List<Row> given =
        Stream.concat(ofFacts, possible.stream().filter(row -> isStanding(row, match.table)))
            .toList();
    Stream<Row> amending =
        possible.stream().filter(row -> given.stream().anyMatch(one -> amends(row, one)));
    Set<Long> wordings = new HashSet<>();
    return Stream.concat(given.stream(), amending)
        .sorted(
            Comparator.comparingLong((Row row) -> match.table.second(row.doc()))
                .thenComparingInt(Row::number)
                .reversed())
        .filter(row -> wordings.add(row.sentence().wording()))
        .filter(row -> quotes.endings(row).stream().noneMatch(Instructions::isOne))
        .toList();
  }

  /** Returns whether a later word on an instruction may itself be taken for one. */
  boolean mayAmend(Row row) {
    return row.sentence().gist().is(Mark.INSTRUCTION) >= AMENDS
        && isOwners(row)
        && quotes.endings(row).stream().noneMatch(Instructions::isOne);
  }

  /** "Back to English, please" is no instruction by itself, but it is after "Always use French". */
  private boolean amends(Row later, Row given) {
    SentenceFeatures sentence = later.sentence();
    boolean isOnMatter =
        sentence.likenessOfWords(given.sentence()) > 0
            // Without vectors there is no telling, and to leave out a withdrawal is the worse
            // error.
            || !(sentence.hasVector() && given.sentence().hasVector())
            || match.query.scale.standardise(sentence.cosine(given.sentence())) >= SAME_MATTER;
    return isOnMatter
        && match.table.isLater(later.doc(), given.doc())
        && mayUndo(later, match.table);
  }

  private static boolean mayUndo(Row row, EpisodeTable episodes) {
    String message = episodes.episode(row.doc()).text();
    return row.sentence().gist().is(Mark.LASTING) + row.sentence().change() >= UNDOES
        && message.length() <= SHORT_CHARS
        && !Cue.JUST_NOW.isIn(message)
        && !Cue.NO_ORDER.isIn(message);
  }

  private boolean isOwners(Row row) {
    if (!match.isVisible(row.doc()) || !match.table.isTold(row.number())) {
      return false;
    }
    Episode episode = match.table.episode(row.doc());
    return episode.role() == Role.USER
        && (episode.speaker().isEmpty() || !match.table.hasSeveralSpeakers());
  }

  private static boolean isStanding(Row row, EpisodeTable episodes) {
    StatementTable table = episodes.statements;
    Note note = row.note();
    if (note != null) {
      return note.instructs();
    }
    String message = episodes.episode(row.doc()).text();
    String sentence = row.range().of(message);
    if (Cue.FORGET.isIn(sentence) && RequestWording.in(sentence).isPresent()) {
      return false; // It would name its matter on every turn.
    }
    float probability = row.sentence().gist().is(Mark.INSTRUCTION);
    Matcher henceforth = Cue.HENCEFORTH.matcher(sentence);
    if (henceforth.find()) {
      Range order = new Range(row.range().start() + henceforth.start(), row.range().end());
      int instructing =
          table.of(row.doc()).stream()
              .filter(other -> table.instructions.get(other.number()))
              .mapToInt(other -> other.range().length())
              .sum();
      return probability >= WITH_CUE
          && !Cue.NO_ORDER.isIn(sentence)
          && !Pages.isHandedOver(message, order, instructing);
    }
    return probability >= WITHOUT_CUE
        && row.sentence().gist().is(Mark.LASTING) >= LASTING
        && message.length() <= SHORT_CHARS
        && !Cue.JUST_NOW.isIn(message)
        && table.of(row.doc()).stream()
            .allMatch(other -> other.equals(row) || table.tells(other.number()))
        && (row.asks() || message.indexOf('?') < 0);
  }
}
