package dev.engram4j.internal.recall;

import static java.util.stream.Collectors.toSet;

import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.embed.Intent;
import dev.engram4j.internal.embed.MessageKind;
import dev.engram4j.internal.store.format.Episode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * One recall, over one owner or several. Not thread-safe.
 *
 * <p>The {@link QueryAnalysis} reads the question. For each owner, a scan of postings and sign bits
 * gives a {@link Shortlist}, and the {@link Floor} drops what bears on nothing. Relevance is the
 * exponential of a weighted sum of {@link Signal}s. The weights were fitted so that it is
 * proportional to the chance of being the memory that is asked for, which is why {@link Boosts} can
 * be plain factors: each states odds, and being bounded, cannot outweigh a much better match. A
 * request also gets the statements of the {@link StatementRanker}, and every claim its {@link
 * LaterWords}. Last, the scorer orders the memories, and the {@link Budget} fits them into the
 * {@link Block}. An agent's block opens with its {@link RunNotes}.
 */
public final class Recall {
  private static final float USER_CONTEXT = 0.7f;
  private static final float OTHER_CONTEXT = 0.35f;

  /** The log odds by which a part that surely asks outweighs one that does not. */
  private static final double ASKING_ODDS = 1;

  private final ResolvedQuery question;
  private final QueryAnalysis inquiry;
  private final List<RankedCandidate> facts = new ArrayList<>();
  private final List<RankedCandidate> episodes = new ArrayList<>();
  private final List<RankedCandidate> statements = new ArrayList<>();
  private final List<Failure> failures = new ArrayList<>();
  private List<NumberedSteps.Numbered> numberedSteps = List.of();
  private List<Term> terms = List.of();
  private boolean searched;

  /** Analyses the question. No lock is held. */
  public Recall(ResolvedQuery question) {
    this.question = question;
    this.inquiry = new QueryAnalysis(question);
  }

  /**
   * Ranks one owner's memories, under its read lock, and keeps no reference to the index. The
   * asker's own come first.
   */
  public void search(Corpus corpus) {
    if (!searched && inquiry.isFollowUp()) {
      addContext(corpus.index().episodes());
    }
    if (question.profile().recordsSteps()) {
      failures.addAll(FailureFinder.search(inquiry, corpus));
      numberedSteps = searched ? numberedSteps : NumberedSteps.search(question, corpus);
    }
    Match match = new Match(inquiry, corpus);
    terms = searched ? terms : match.keywords.terms();
    searched = true;
    List<StatementRanker.WeighedStatement> chosen = new StatementRanker(match).search();
    LaterWords later = new LaterWords(match, chosen);
    facts.addAll(FactRanker.search(match, later));
    episodes.addAll(new EpisodeRanker(match, later).search());
    for (StatementRanker.WeighedStatement one : chosen) {
      statements.add(
          match.quote(one.number(), one.log(), one.signals(), later.onStatement(one.number())));
    }
  }

  /**
   * Fills one budget from the recalls for the parts of a message. The part that is likeliest to be
   * the request decides how the budget is shared, and the others add what they found.
   */
  public static Recollection finish(List<Recall> parts) {
    Recall main = Collections.max(parts, Comparator.comparingDouble(Recall::asking));
    for (Recall part : parts) {
      if (!part.equals(main)) {
        double weight = Math.exp(ASKING_ODDS * (part.asking() - main.asking()));
        absorb(main.facts, part.facts, weight);
        absorb(main.episodes, part.episodes, weight);
        absorb(main.statements, part.statements, weight);
      }
    }
    return main.finish();
  }

  /** Returns, from 0 to 2, how much this part reads like what the user asks. */
  private double asking() {
    Intent intent = inquiry.intent();
    return (Focus.isMarked(question.text()) ? 1 : 0)
        + intent.is(MessageKind.REQUEST)
        + intent.is(MessageKind.PAST)
        + intent.is(MessageKind.OVERVIEW);
  }

  /**
   * Relevance compares only within one search, so each counts as a share of its own total. A search
   * that finds one clear match then outweighs one that finds many faint ones.
   */
  private static void absorb(
      List<RankedCandidate> own, List<RankedCandidate> other, double weight) {
    double factor = own.isEmpty() ? 1 : weight * total(own) / total(other);
    Set<List<Object>> known = own.stream().map(Recall::identity).collect(toSet());
    other.stream()
        .filter(found -> !known.contains(identity(found)))
        .forEach(found -> own.add(found.times(factor)));
  }

  private static double total(List<RankedCandidate> found) {
    return Math.max(
        Double.MIN_NORMAL, found.stream().mapToDouble(RankedCandidate::relevance).sum());
  }

  private static List<Object> identity(RankedCandidate found) {
    return List.of(found.memory().scope().owner(), found.memory().id(), found.range());
  }

  /** Fills the budget with the best of what was searched. No lock is held. */
  public Recollection finish() {
    List<Scored> bestFacts = score(facts);
    bestFacts.sort(
        Comparator.comparing(s -> !(s.found().memory() instanceof SemanticFact f && f.isPinned())));
    Excerpts excerpts = new Excerpts(terms, inquiry.meaning());
    List<Scored> bestStatements =
        score(statements).stream().limit(question.profile().statements()).toList();
    RunNotes notes = new RunNotes(question, numberedSteps, new Lessons(failures));
    episodes.removeIf(episode -> notes.shows(episode.memory()));
    List<Scored> bestEpisodes = choose(score(episodes), question.profile().limit() - notes.size());
    return Budget.fill(inquiry, excerpts, notes, bestFacts, bestEpisodes, bestStatements);
  }

  private void addContext(EpisodeTable table) {
    List<Episode> context = new ArrayList<>(question.previousTurn());
    int last = table.threads().last(table.threads().of(question.scope()));
    if (last != ConversationLinks.NONE && !context.contains(table.episode(last))) {
      // An agent's latest step is what "this" refers to, and is no part of a turn.
      context.add(table.episode(last));
    }
    for (Episode episode : context) {
      int doc = table.docOf(episode.serial());
      inquiry.addContext(
          episode.text(),
          doc == ConversationLinks.NONE ? null : table.vectors(doc),
          episode.role() == Role.USER || context.size() == 1 ? USER_CONTEXT : OTHER_CONTEXT);
    }
  }

  private List<Scored> score(List<RankedCandidate> candidates) {
    List<Scored> scored = new ArrayList<>();
    for (RankedCandidate found : candidates) {
      double score = question.scorer().score(found);
      if (score > 0) {
        scored.add(new Scored(found, score, score(found.later())));
      }
    }
    scored.sort(
        Comparator.comparingDouble(Scored::score)
            .thenComparing(s -> s.found().memory().time())
            .reversed());
    return scored;
  }

  private List<Scored> choose(List<Scored> ranked, int limit) {
    RecallProfile profile = question.profile();
    long available = ranked.stream().filter(this::isFromElsewhere).count();
    long kept = Math.min(available, Math.min(profile.reach(), limit / 3));
    Duplicates duplicates = new Duplicates();
    List<Scored> chosen = new ArrayList<>();
    int fromElsewhere = 0;
    for (int i = 0; i < ranked.size() && chosen.size() < limit; i++) {
      Scored next = ranked.get(i);
      boolean elsewhere = isFromElsewhere(next);
      boolean hasRoom =
          elsewhere
              ? fromElsewhere < profile.reach()
              : chosen.size() - fromElsewhere < limit - kept;
      if (hasRoom && duplicates.isNew(next.found().line())) {
        chosen.add(next);
        fromElsewhere += elsewhere ? 1 : 0;
      }
    }
    return chosen;
  }

  private boolean isFromElsewhere(Scored episode) {
    return question.scope().conversation().isPresent()
        && !Boosts.isInConversation(episode.found().memory(), question.scope());
  }
}
