package dev.engram4j.internal.recall;

import dev.engram4j.MemoryItem;
import dev.engram4j.MemoryScope;
import dev.engram4j.RecallProfile;
import dev.engram4j.Role;
import dev.engram4j.internal.embed.Area;
import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.CosineScale;
import dev.engram4j.internal.embed.Gist;
import dev.engram4j.internal.embed.Intent;
import dev.engram4j.internal.embed.Mark;
import dev.engram4j.internal.embed.MessageKind;
import dev.engram4j.internal.embed.TokenSigns;
import dev.engram4j.internal.embed.VectorMath;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.NamedDays;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.Sentence;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import dev.engram4j.internal.text.Words;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A query as ranking reads it: who asks, under which profile, and the terms, meaning, days and cues
 * of its text.
 */
public final class ParsedQuery {
  private static final float FRAME_WEIGHT = 0.3f;
  private static final float DATE_WEIGHT = 0.5f;
  private static final int FOLLOW_UP_WORDS = 12;

  private static final int FOLLOW_UP_SUBJECTS = 2;
  private static final int SEARCH_WORDS = 4;

  /** The probability from which a message leans on earlier turns; and if it follows a question. */
  private static final double LEANS = 0.5;

  private static final double LEANS_AFTER_QUESTION = 0.15;

  /** What earlier turns count for beside a message that has several subjects of its own. */
  private static final float BESIDE_SUBJECTS = 0.4f;

  // A message of at most so many words, and so surely an instruction, sets no task.
  private static final int INSTRUCTION_WORDS = 16;
  private static final double INSTRUCTS = 0.7;

  private static final double SURELY_HEALTH = 0.8;
  private static final int CUE_CHARS = 1_000;
  private static final List<Cue> CUES =
      List.of(Cue.WHEN, Cue.AMOUNT, Cue.YOUR_WORDS, Cue.LAST_TIME);

  // The probabilities of a request between which a message goes from counting as none to wholly
  // one.
  private static final double MAYBE_REQUEST = 0.2;
  private static final double LIKELY_REQUEST = 0.6;

  /** The probability from which a message is taken for small talk, or to ask for an overview. */
  private static final double LIKELY = 0.45;

  /** The probability from which it may ask what was said. It is low, since a miss costs more. */
  private static final double MAYBE_PAST = 0.25;

  /** Who asks, and in which conversation and topic. */
  final MemoryScope scope;

  final ZonedDateTime now;
  final RecallProfile profile;
  final Ranking ranking;
  final String message;

  /** The part of the message that is searched for; see {@link Focus}. */
  final String text;

  /** The text's vectors as an index would hold them, unless it is blank or was not embedded. */
  final @Nullable Vectors vectors;

  /** The unit vector to search for. {@link #addContext} changes it. */
  final float @Nullable [] meaning;

  final Intent intent;
  final CosineScale scale;
  final List<NamedDays> days;
  final Map<Long, Term> terms = new LinkedHashMap<>();

  /** Whether the text is a question about days that are over. */
  final boolean asksAboutPastDays;

  /** Whether the text is nothing but codes, for which a near miss is no use. */
  final boolean isOnlyCodes;

  private final boolean asksForOverview;
  private final List<Word> words;
  private final Set<Cue> cues = EnumSet.noneOf(Cue.class);
  private final long ownSubjects;
  private final float request;
  private Gist gist;
  private boolean continues;

  /** The probability that a message which this one continues was a request. */
  private float continued;

  /**
   * Reads a query. This needs no lock.
   *
   * @param embedded the text's vectors as the embedder gave them
   * @param asksForOverview whether the caller wants an overview, whatever the text
   */
  public ParsedQuery(
      MemoryScope scope,
      String message,
      String text,
      @Nullable Vectors embedded,
      Calibration calibration,
      ZonedDateTime now,
      RecallProfile profile,
      Ranking ranking,
      boolean asksForOverview) {
    this.scope = scope;
    this.message = message;
    this.text = text;
    this.now = now;
    this.profile = profile;
    this.ranking = ranking;
    this.asksForOverview = asksForOverview;
    ParsedMessage parsed = ParsedMessage.of(text);
    words = parsed.words();
    ParsedMessage opening = parsed.head(CUE_CHARS);
    LocalDate today = now.toLocalDate();
    days = opening.days(today);
    asksAboutPastDays =
        days.stream().anyMatch(d -> d.last().isBefore(today))
            && opening.sentences().stream().anyMatch(Sentence::asks);
    isOnlyCodes =
        !words.isEmpty() && words.stream().allMatch(w -> w.is(Trait.CODE) || w.is(Trait.PIECE));
    CUES.stream().filter(cue -> cue.isIn(opening.text())).forEach(cues::add);
    vectors = embedded == null ? null : embedded.less(calibration.offset());
    meaning = vectors == null ? null : vectors.overall();
    intent = calibration.intentOf(words, meaning);
    scale = intent.scale();
    gist = intent.gist();
    // A text for others that speaks of its writer needs to know them.
    boolean hasSelf = words.stream().anyMatch(word -> word.is(Trait.SELF));
    request = Math.max(intent.is(MessageKind.REQUEST), hasSelf ? gist.is(Mark.OUTWARD) : 0);
    BitSet aboutTime = new BitSet();
    days.forEach(named -> aboutTime.set(named.start(), named.end()));
    Cue.LAST_TIME.matcher(opening.text()).results().forEach(m -> aboutTime.set(m.start(), m.end()));
    addTerms(text, words, vectors, 1, aboutTime);
    ownSubjects = terms.values().stream().filter(Term::isSubject).count();
  }

  /**
   * Returns whether the query cannot stand without the turns before it.
   *
   * @param isAsked whether the assistant has just asked or offered something
   */
  boolean isFollowUp(boolean isAsked) {
    if (words.isEmpty() || has(Cue.LAST_TIME) || isOverview()) {
      return false;
    }
    if (!days.isEmpty()) {
      return ownSubjects == 0 && Cue.CONTINUES.starts(text);
    }
    if (!isAsked && intent.is(MessageKind.SMALLTALK) >= Math.max(LIKELY, gist.is(Mark.LEANS))) {
      return false;
    }
    boolean isShort = words.size() <= FOLLOW_UP_WORDS;
    if (gist.is(Mark.LEANS) >= (isAsked && isShort ? LEANS_AFTER_QUESTION : LEANS)) {
      return true;
    }
    boolean points =
        Cue.CONTINUES.starts(text) || words.stream().anyMatch(word -> word.is(Trait.POINTER));
    return isShort
        && wantsMatches()
        && (ownSubjects == 0 || (ownSubjects <= FOLLOW_UP_SUBJECTS && points));
  }

  /** Takes on what an earlier message was about. */
  void addContext(Episode turn, @Nullable Vectors its, Intent itsIntent, float share) {
    String earlier = turn.text();
    float weight = share * (ownSubjects > FOLLOW_UP_SUBJECTS ? BESIDE_SUBJECTS : 1);
    continues = true;
    gist = gist.with(itsIntent.gist());
    // To take up the assistant's offer is to ask for it.
    continued =
        turn.role() == Role.USER || earlier.strip().endsWith("?")
            ? Math.max(continued, itsIntent.is(MessageKind.REQUEST))
            : continued;
    addTerms(
        earlier, Words.of(Vectors.partToEmbed(Role.ASSISTANT, earlier)), its, weight, new BitSet());
    float[] context = its == null ? null : its.overall();
    if (meaning != null && context != null && context.length == meaning.length) {
      VectorMath.add(meaning, 2 * weight, context);
      VectorMath.normalize(meaning);
    }
  }

  /** Returns whether it has taken its subject from earlier turns. */
  boolean continues() {
    return continues;
  }

  /** Returns what the query is about, with whatever it continues. */
  Gist gist() {
    return gist;
  }

  /** Returns whether the query is about the user as a whole. */
  boolean isOverview() {
    return asksForOverview || (intent.is(MessageKind.OVERVIEW) >= LIKELY && days.isEmpty());
  }

  /** Returns whether anything that matches the message's own words is of use. */
  boolean wantsMatches() {
    if (isOverview()) {
      return ownSubjects > 0;
    }
    return continues
        || profile.floor() == 0
        || (intent.is(MessageKind.SMALLTALK) < LIKELY && !onlyInstructs());
  }

  /** Returns, from 0 to 1, how surely its best answer depends on who asks. */
  double asRequest() {
    if (words.isEmpty() || isOnlyCodes || isOnlyAboutTime()) {
      return 0;
    }

    double beyond = Math.max(request, continued) - MAYBE_REQUEST;
    return Math.max(0, Math.min(1, beyond / (LIKELY_REQUEST - MAYBE_REQUEST)));
  }

  /** Returns whether its answer could be unsafe. One on health could, whatever its kind seems. */
  boolean mayBeUnsafe() {
    return asRequest() > 0 || gist.in(Area.HEALTH) >= SURELY_HEALTH;
  }

  /** Returns whether it needs what the user is like, rather than what was said. */
  boolean isRequest() {
    return asRequest() >= 0.5 && !mayLookBack() && !profile.recordsSteps();
  }

  /**
   * Returns whether it is about the user's life or work, and not general knowledge or small talk.
   */
  boolean wantsContext() {
    return !words.isEmpty()
        && !isOnlyCodes
        && !isOnlyAboutTime()
        && !onlyInstructs()
        && (asRequest() > 0 || intent.is(MessageKind.TASK) + intent.is(MessageKind.PAST) >= LIKELY);
  }

  /** "Be terser from now on" needs nothing from memory. */
  private boolean onlyInstructs() {
    return words.size() <= INSTRUCTION_WORDS
        && intent.gist().is(Mark.INSTRUCTION) >= INSTRUCTS
        && intent.is(MessageKind.TASK) >= INSTRUCTS
        && !text.contains("?");
  }

  /** Returns whether it asks what was said or done, or names no more than what to search for. */
  boolean asksWhatWasSaid() {
    return intent.is(MessageKind.PAST) >= LIKELY || has(Cue.YOUR_WORDS) || isOnlyCodes;
  }

  /** Like {@link #asksWhatWasSaid}, but gives the benefit of the doubt. */
  boolean mayLookBack() {
    return asksWhatWasSaid()
        || isOnlyAboutTime()
        || asksAboutPastDays
        || (!continues && (intent.is(MessageKind.PAST) >= MAYBE_PAST || isSearchTerms()));
  }

  /** Returns whether it is a few words that make no sentence, as a search box is given. */
  private boolean isSearchTerms() {
    return intent.isEnglish()
        && words.size() <= SEARCH_WORDS
        && words.stream().noneMatch(word -> word.is(Trait.STOP));
  }

  /** Returns the named days that are not over. */
  List<NamedDays> daysToCome() {
    return days.stream().filter(named -> !named.last().isBefore(now.toLocalDate())).toList();
  }

  boolean has(Cue cue) {
    return cues.contains(cue);
  }

  /** Returns whether the query names nothing but a time, as "What did I say today?" does. */
  boolean isOnlyAboutTime() {
    return ownSubjects == 0
        && (!days.isEmpty() || has(Cue.LAST_TIME))
        && continued < LIKELY_REQUEST;
  }

  /**
   * Returns whether a time lies in the future, beyond what zones and differing clocks explain. An
   * episode with such a date was not said then, so it counts as neither recent nor the latest word.
   */
  boolean isAhead(long second) {
    return second - now.toEpochSecond() > Duration.ofDays(1).toSeconds();
  }

  /** Returns whether a memory is from the conversation in which the query is asked. */
  boolean isInConversation(MemoryItem memory) {
    return scope.conversation().isPresent()
        && scope.conversation().equals(memory.scope().conversation());
  }

  private void addTerms(
      String source, List<Word> found, @Nullable Vectors ofText, float weight, BitSet aboutTime) {
    TokenSigns tokens = ofText == null ? TokenSigns.NONE : ofText.tokens();
    boolean inCode = false;
    for (Word word : found) {
      inCode = word.is(Trait.PIECE) ? inCode : word.is(Trait.CODE);
      if (word.is(Trait.STOP) || (inCode && word.is(Trait.PIECE))) {
        continue;
      }
      boolean dated = aboutTime.get(word.start());
      boolean frames = word.is(Trait.FRAME);
      float factor = dated ? DATE_WEIGHT : frames ? FRAME_WEIGHT : 1;
      terms.putIfAbsent(
          word.term(), Term.of(source, word, weight * factor, !dated && !frames, tokens));
    }
  }
}
