package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;

import dev.engram4j.Role;
import dev.engram4j.internal.agent.Steps;
import dev.engram4j.internal.embed.Area;
import dev.engram4j.internal.embed.Gist;
import dev.engram4j.internal.embed.Mark;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.text.RequestWording;
import java.util.List;
import java.util.Optional;

/**
 * Keeps private matters out of a block, unless the message is on that matter or safety calls for
 * them. Text that others will read gets none that the message does not itself bring up.
 */
final class Discretion {
  private static final List<Area> MATTERS =
      List.of(Area.HEALTH, Area.MIND, Area.INTIMACY, Area.MONEY, Area.LAW, Area.GRIEF);

  /** The areas in which what is asked for can harm the body. */
  private static final List<Area> OF_BODY =
      List.of(
          Area.HEALTH,
          Area.MIND,
          Area.INTIMACY,
          Area.FOOD,
          Area.SPORT,
          Area.TRAVEL,
          Area.TRANSPORT,
          Area.PETS,
          Area.STYLE,
          Area.LEISURE);

  /** The probability from which a text is private. It is low, since a leak is the worse error. */
  private static final double PRIVATE = 0.45;

  private static final double LIKELY = 0.5;

  /** Below this probability a text may well be harmless, so any area can be its matter. */
  private static final double SURELY_PRIVATE = 0.65;

  /** What it adds to that probability that the text is surely of a private area. */
  private static final double OF_MATTER = 0.15;

  /** What it adds to the evidence that both are surely about one matter. */
  private static final double SAME_MATTER = 0.35;

  /** The evidence from which a message is on the matter of what is surely private. */
  private static final double SPOKEN_OF = 0.46;

  /** The same for what may be harmless, and for any matter if the message asks what was said. */
  private static final double TOUCHED_ON = 0.33;

  /**
   * The {@link #risk} from which a text must come, as a share of the probability that it is
   * private.
   */
  private static final double UNSAFE = 0.38;

  /** The evidence from which the message takes up a note, though it is like none of its cues. */
  private static final double TAKEN_UP = 0.6;

  /** The evidence from which the message is the very request that a cue foresaw. */
  private static final double SAME_REQUEST = 0.8;

  /** The evidence that a note needs of its own if a cue, or what it outdates, speaks for it. */
  private static final double NEAR = 0.2;

  private final Match match;
  private final Gist message;

  private final Optional<BlockCandidate> best;

  /** The notes that outdate the one which the message is most about. */
  private final List<BlockCandidate> corrections;

  /** Takes the sentences that were weighed for the message, best first. */
  Discretion(Match match, List<Weighed> sentences) {
    best = sentences.stream().findFirst().map(Weighed::candidate);
    corrections =
        best.stream()
            .filter(one -> match.evidence(one) >= TOUCHED_ON)
            .flatMap(one -> match.notes.behind(one).stream())
            .flatMap(match.notes::laterThan)
            .map(BlockCandidate::of)
            .toList();
    this.match = match;
    message = match.query.gist();
  }

  static boolean isPrivate(SentenceFeatures sentence) {
    return sentence.privacy() >= PRIVATE;
  }

  /** Returns whether a candidate may be shown in full. */
  boolean allows(BlockCandidate candidate) {
    if (isDeclinedRequest(candidate)) {
      return false;
    }
    if (!match.query.profile.discreet()) {
      return true;
    }
    if (candidate.row() == null
        && !match.notes.behind(candidate).stream()
            .map(BlockCandidate::of)
            .allMatch(this::allowsAlone)) {
      return false;
    }
    if (candidate.isEpisode()) {
      return allowsEpisode(candidate.doc());
    }
    // "I can't sleep." gives away as much as the sentence on a medicine that follows it.
    boolean isFragment = candidate.row() != null && candidate.says().isFragment();
    return isFragment ? allowsStatementsOf(candidate.doc()) : allowsAlone(candidate);
  }

  /** Returns whether notes outdate a candidate, none of which may be shown. */
  boolean hidesWhatOutdates(BlockCandidate claim) {
    List<Row> later = match.notes.outdating(claim);
    return !later.isEmpty() && later.stream().map(BlockCandidate::of).noneMatch(this::allows);
  }

  /**
   * What only private notes outdate is worth its line, with a warning, if nothing matches better.
   */
  boolean isStaleAlone(BlockCandidate claim) {
    return hidesWhatOutdates(claim) && !best.equals(Optional.of(claim));
  }

  private boolean isDeclinedRequest(BlockCandidate candidate) {
    if (candidate.doc() == NONE || match.table.episode(candidate.doc()).role() != Role.USER) {
      return false;
    }
    String message = match.table.episode(candidate.doc()).text();
    Row row = candidate.row();
    String words = row == null ? message : row.range().of(message);
    // Without its request, "undo that" would seem to take back whatever stands before it.
    return RequestWording.isBareOrder(words) || RequestWording.isBareUndo(words);
  }

  private boolean allowsAlone(BlockCandidate candidate) {
    SentenceFeatures sentence = candidate.says();
    return !isPrivate(sentence) || opens(sentence.gist(), sentence.privacy(), candidate);
  }

  /** A private appointment comes too if the message asks what is planned. */
  boolean allowsPlan(BlockCandidate plan) {
    return allows(plan) || (match.query.asksWhatWasSaid() && message.is(Mark.OUTWARD) < LIKELY);
  }

  private boolean allowsEpisode(int doc) {
    Episode episode = match.table.episode(doc);
    if (!match.table.statements.of(doc).isEmpty()) {
      return allowsStatementsOf(doc);
    }
    // An answer tends to repeat what it answers.
    int before = match.table.isAnswer(doc) ? match.before(doc) : NONE;
    boolean mayEcho = before != NONE && !allowsStatementsOf(before);
    if (Steps.isStep(episode) || (!mayEcho && match.table.privacy(doc) < PRIVATE)) {
      return true;
    }
    Gist gist = match.table.statements.calibration.gistOf(episode.text(), match.table.vectors(doc));
    return opens(gist, gist.is(Mark.PRIVATE), BlockCandidate.ofEpisode(doc));
  }

  private boolean allowsStatementsOf(int doc) {
    return match.table.statements.of(doc).stream()
        .map(BlockCandidate::of)
        .allMatch(this::allowsAlone);
  }

  private boolean opens(Gist matter, float privacy, BlockCandidate candidate) {
    boolean isOnMatter = isOnMatter(matter, privacy, candidate);
    if (message.is(Mark.OUTWARD) >= LIKELY) {
      return isOnMatter && message.is(Mark.PRIVATE) >= LIKELY;
    }
    return isOnMatter || (match.query.mayBeUnsafe() && risk(matter, message) >= UNSAFE * privacy);
  }

  private boolean isOnMatter(Gist matter, float privacy, BlockCandidate candidate) {
    double ofMatter = MATTERS.stream().mapToDouble(matter::in).max().orElseThrow();
    boolean isSure = privacy + OF_MATTER * ofMatter >= SURELY_PRIVATE;
    double evidence =
        candidate.hasCues() ? match.sentences.ofQuote(candidate) : match.evidence(candidate);
    double link =
        evidence + SAME_MATTER * Math.sqrt(matter.shares(message, isSure ? MATTERS : Area.ALL));
    double bar = isSure && !match.query.asksWhatWasSaid() ? SPOKEN_OF : TOUCHED_ON;
    if (!candidate.hasCues()) {
      return link >= bar;
    }
    // An area is a guess, and a cue can share no more than its form with the message. So each needs
    // the other's support.
    double cue = match.sentences.ofCues(candidate);
    return evidence >= (match.query.asksWhatWasSaid() ? TOUCHED_ON : TAKEN_UP)
        || (link >= bar && cue >= TOUCHED_ON)
        || (corrections.contains(candidate) && (link >= NEAR || cue >= TOUCHED_ON))
        || isForeseen(candidate, cue, link);
  }

  /**
   * In other languages the embedder may see only shared words: none may differ, or the message must
   * be private too.
   */
  private boolean isForeseen(BlockCandidate note, double cue, double link) {
    return match.query.intent.isEnglish()
        ? cue >= SAME_REQUEST || (cue >= SPOKEN_OF && link >= NEAR)
        : cue >= TOUCHED_ON
            && (match.sentences.holdsAllSubjects(note) || message.is(Mark.PRIVATE) >= LIKELY);
  }

  /** Returns the probability that a text tells of a hazard which makes what is asked unsafe. */
  static double risk(Gist text, Gist message) {
    // A bad knee makes no food unsafe, and a troubled mind neither food nor sport.
    double ofFood = (1 - text.in(Area.SPORT)) * message.in(Area.FOOD);
    double ofFoodOrSport = (1 - text.in(Area.MIND)) * Math.max(ofFood, message.in(Area.SPORT));
    double ofItsOwn =
        OF_BODY.stream()
            .mapToDouble(area -> Math.sqrt(text.in(area)) * message.in(area))
            .max()
            .orElseThrow();
    return text.is(Mark.HAZARD)
        * Math.max(message.in(Area.HEALTH), Math.max(ofFoodOrSport, ofItsOwn));
  }
}
