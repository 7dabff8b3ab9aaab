package dev.engram4j.internal.recall;

import dev.engram4j.Role;
import dev.engram4j.internal.embed.Area;
import dev.engram4j.internal.embed.Gist;
import dev.engram4j.internal.embed.Mark;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.text.NamedDays;
import dev.engram4j.internal.text.ParsedMessage;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds what a message calls for although it need share no meaning with it: the user's context in
 * its area, their plans for its days, and what was set by hand in place of a value that comes up.
 */
final class Occasions {
  private static final List<Area> OF_CONTEXT =
      List.of(Area.CODE, Area.TECH, Area.ACCOUNT, Area.HOME, Area.WORK, Area.FOOD);

  /** The probability that a sentence is context, and of the message's area, from which it comes. */
  private static final double CONTEXT = 0.3;

  /** The {@linkplain Discretion#risk risk} from which a hazard is context. */
  private static final double RISKY = 0.3;

  /** The least probability of being context or a hazard at all, however well the area fits. */
  private static final double MARKED = 0.4;

  /** The probability that a reply lasts, and is of the message's area, from which it comes. */
  private static final double REPLY = 0.1;

  /** Context whose log relevance is more than this below the best sentence's is left out. */
  private static final double GAP = 5;

  /** The share of the budget that context may fill. */
  private static final double SHARE = 0.25;

  private static final int MOST_CONTEXT = 20;

  /** Of the sentences that may be context or a plan, only the newest are looked at. */
  private static final int MOST_READ = 400;

  /** A plan for longer than this is not one for each of its days. */
  private static final int LONGEST_PLAN_DAYS = 16;

  private static final int MOST_IN_WINDOW = 40;

  private final Match match;
  private final ParsedQuery query;
  private final StatementTable table;
  private final List<NamedDays> toCome;

  Occasions(Match match) {
    this.match = match;
    query = match.query;
    table = match.table.statements;
    toCome = query.profile.statements() == 0 ? List.of() : query.daysToCome();
  }

  /** Returns the newest statements that are context for the message. */
  List<BlockCandidate> contexts() {
    return StatementTable.newestFirst(table.contexts)
        .limit(query.wantsContext() ? MOST_READ : 0)
        .filter(number -> isContext(table.row(number).sentence()) && match.mayQuote(number))
        .limit(4 * MOST_CONTEXT)
        .mapToObj(number -> BlockCandidate.of(table.row(number)))
        .toList();
  }

  /** Returns the best of some sentences that are context for the message and pass a test. */
  List<Weighed> contextAmong(List<Weighed> bestFirst, Predicate<Weighed> mayCome) {
    List<Weighed> context = new ArrayList<>();
    double room = query.wantsContext() ? SHARE * Budget.mostChars(query.profile) : 0;
    for (Weighed one : bestFirst) {
      if (room > 0
          && context.size() < MOST_CONTEXT
          && one.log() >= bestFirst.get(0).log() - GAP
          && (isContext(one.candidate().says()) || isPreference(one.candidate()))
          && (!match.sentences.isJudgedByCuesAlone(one.candidate())
              || match.sentences.isRelated(one.candidate()))
          && mayCome.test(one)) {
        context.add(one);
        room -= one.candidate().length();
      }
    }
    return context;
  }

  /** Returns the statements about the days to come that the message names, each with its days. */
  Map<Row, NamedDays> plans() {
    Map<Row, NamedDays> plans = new LinkedHashMap<>();
    StatementTable.newestFirst(table.dated)
        .limit(toCome.isEmpty() ? 0 : MOST_READ)
        .filter(match::mayQuote)
        .mapToObj(table::row)
        .forEach(
            row ->
                daysOf(row).stream()
                    .filter(this::isAsked)
                    .findFirst()
                    .ifPresent(days -> plans.put(row, days)));
    return plans;
  }

  /** "It is coming tomorrow" of last month is no answer to "What is coming tomorrow?". */
  boolean isForAnotherDay(BlockCandidate candidate) {
    Row row = candidate.row();
    boolean asksForPlans =
        query.isOnlyAboutTime() || (query.asksWhatWasSaid() && query.gist().in(Area.PLAN) >= 0.5);
    if (row == null
        || toCome.isEmpty()
        || toCome.size() < query.days.size()
        || !asksForPlans
        || !table.dated.get(row.number())) {
      return false;
    }
    List<NamedDays> days = daysOf(row);
    return !days.isEmpty()
        && !match.dates.isWithin(row.doc())
        && days.stream().noneMatch(named -> toCome.stream().anyMatch(named::overlaps));
  }

  /**
   * Returns the facts that were set by hand in place of a value that the model is about to read.
   */
  List<Fact> setByHand(List<RankedCandidate> found) {
    if (match.facts.replaced.isEmpty()) {
      return List.of();
    }
    ConversationLinks threads = match.table.threads;
    Stream<String> window =
        threads
            .backFrom(threads.last(threads.of(query.scope)))
            .limit(MOST_IN_WINDOW)
            .mapToObj(match.table::episode)
            .filter(match.corpus.inWindow())
            .map(Episode::text);
    Stream<String> block =
        found.stream()
            .limit(MOST_IN_WINDOW)
            .flatMap(one -> Stream.concat(Stream.of(one.line()), one.around().stream()))
            .map(BlockEntry::text);
    String read =
        Stream.of(Stream.of(query.text), window, block)
            .flatMap(texts -> texts)
            .map(text -> Vectors.partToEmbed(Role.ASSISTANT, text).toLowerCase(Locale.ROOT))
            .collect(Collectors.joining("\n"));
    return match.facts.replaced.stream()
        .filter(replaced -> read.contains(replaced.old().toLowerCase(Locale.ROOT)))
        .map(FactRows.Replaced::current)
        .toList();
  }

  private boolean isContext(SentenceFeatures sentence) {
    Gist gist = sentence.gist();
    return (gist.is(Mark.CONTEXT) >= MARKED
            && gist.is(Mark.CONTEXT) * gist.shares(query.gist(), OF_CONTEXT) >= CONTEXT)
        || (query.mayBeUnsafe()
            && gist.is(Mark.HAZARD) >= MARKED
            && Discretion.risk(gist, query.gist()) >= RISKY);
  }

  /**
   * What a user has answered when asked about themselves holds for the next request of that area.
   */
  private boolean isPreference(BlockCandidate candidate) {
    Row row = candidate.row();
    Gist gist = candidate.says().gist();
    return row != null
        && row.question() != null
        && gist.is(Mark.LASTING) * gist.shares(query.gist(), Area.ALL) >= REPLY;
  }

  private boolean isAsked(NamedDays planned) {
    return toCome.stream()
        .anyMatch(
            asked ->
                asked.overlaps(planned)
                    && planned.count() <= Math.max(LONGEST_PLAN_DAYS, asked.count()));
  }

  private List<NamedDays> daysOf(Row row) {
    Episode episode = match.table.episode(row.doc());
    return row.sentence()
        .days(
            () ->
                ParsedMessage.of(row.range().of(episode.text()))
                    .days(LocalDate.ofInstant(episode.time(), episode.zone())));
  }
}
