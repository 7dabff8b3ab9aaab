package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;
import static java.util.stream.Collectors.toSet;

import dev.engram4j.EpisodeKind;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.agent.Steps;
import dev.engram4j.internal.embed.Intent;
import dev.engram4j.internal.embed.MessageKind;
import dev.engram4j.internal.recall.Weights.Weighed;
import dev.engram4j.internal.store.format.Episode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One recall, over one owner or several. Not thread-safe.
 *
 * <ol>
 *   <li>For each owner, a {@link Match} compares the query with the index. A quick scan leaves a
 *       {@link Shortlist}, and the {@link Floor} drops what has nothing to do with the query.
 *   <li>The rankers of facts, episodes and statements give each memory a relevance, and {@link
 *       LaterWords} finds what was said since on the same matter.
 *   <li>The scorer orders the memories, and the {@link Budget} fits them into the {@link Block}. An
 *       agent's block opens with its {@link RunNotes}.
 * </ol>
 *
 * <p>An episode's relevance is the exponential of a weighted sum of {@link Signal}s. The weights
 * were fitted to make it proportional to the chance that this is the memory asked for. {@link
 * Boosts} can therefore be plain factors, and since they are bounded, none outweighs a much better
 * match.
 */
public final class Recall {
  private static final float USER_CONTEXT = 0.7f;
  private static final float OTHER_CONTEXT = 0.35f;

  /** The log odds by which a part that surely asks outweighs one that does not. */
  private static final double ASKING_ODDS = 1;

  private final ParsedQuery query;
  private final List<Episode> previousTurn;
  private final List<RankedCandidate> facts = new ArrayList<>();
  private final List<RankedCandidate> episodes = new ArrayList<>();
  private final List<RankedCandidate> statements = new ArrayList<>();
  private final List<FailureFinder.Failure> failures = new ArrayList<>();
  private List<NumberedSteps.Numbered> numberedSteps = List.of();
  private List<Term> terms = List.of();
  private boolean searched;

  /** Takes the conversation's last user message and its answer, which a short follow-up needs. */
  public Recall(ParsedQuery query, List<Episode> previousTurn) {
    this.query = query;
    this.previousTurn = previousTurn;
  }

  /**
   * Ranks one owner's memories, under its read lock, and keeps no reference to the index. The
   * asker's own come first.
   */
  public void search(Corpus corpus) {
    if (!searched && query.isFollowUp()) {
      addContext(corpus.index().episodes());
    }
    if (query.profile.recordsSteps()) {
      failures.addAll(new FailureFinder(query, corpus).search());
      numberedSteps = searched ? numberedSteps : NumberedSteps.search(query, corpus);
    }
    Match match = new Match(query, corpus);
    terms = searched ? terms : match.keywords.terms;
    searched = true;
    List<Weighed> chosen = new StatementRanker(match).search();
    LaterWords later = new LaterWords(match, chosen);
    facts.addAll(new FactRanker(match).search(later));
    episodes.addAll(new EpisodeRanker(match, later).search());
    chosen.forEach(one -> statements.add(match.quote(one, later.onStatement(one.number()))));
  }

  /**
   * Fills one budget from the recalls for the parts of a message. The part that is likeliest to be
   * the request decides how the budget is shared, and the others add what they found.
   *
   * @param note lines of our own with which the block ends, or an empty string
   */
  public static Recollection finish(List<Recall> parts, String note) {
    Recall main = Collections.max(parts, Comparator.comparingDouble(Recall::asking));
    for (Recall part : parts) {
      if (!part.equals(main)) {
        double weight = Math.exp(ASKING_ODDS * (part.asking() - main.asking()));
        absorb(main.facts, part.facts, weight);
        absorb(main.episodes, part.episodes, weight);
        absorb(main.statements, part.statements, weight);
      }
    }
    return main.finish(note);
  }

  /** Returns, from 0 to 2, how much this part reads like what the user asks. */
  private double asking() {
    Intent intent = query.intent;
    return (Focus.isMarked(query.text) ? 1 : 0)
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
    return finish("");
  }

  private Recollection finish(String note) {
    List<RecalledHit> bestFacts = score(facts);
    bestFacts.sort(Comparator.comparing(hit -> !((SemanticFact) hit.memory()).isPinned()));
    Excerpts excerpts = new Excerpts(terms, query.meaning);
    List<RecalledHit> bestStatements =
        score(statements).stream().limit(query.profile.statements()).toList();
    RunNotes notes = new RunNotes(query, numberedSteps, new Lessons(failures));
    episodes.removeIf(episode -> notes.shows(episode.memory()));
    List<RecalledHit> bestEpisodes =
        choose(score(episodes), query.profile.limit() - notes.hits.size());
    return new Budget(query, excerpts, notes).fill(bestFacts, bestEpisodes, bestStatements, note);
  }

  private void addContext(EpisodeTable table) {
    List<Episode> context = new ArrayList<>(previousTurn);
    int last = table.threads.last(table.threads.of(query.scope));
    if (last != NONE && !context.contains(table.episode(last))) {
      // An agent's latest step is what "this" refers to, and is no part of a turn.
      context.add(table.episode(last));
    }
    for (Episode episode : context) {
      int doc = table.docOf(episode.serial());
      query.addContext(
          episode.text(),
          doc == NONE ? null : table.vectors(doc),
          episode.role() == Role.USER || context.size() == 1 ? USER_CONTEXT : OTHER_CONTEXT);
    }
  }

  private List<RecalledHit> score(List<RankedCandidate> candidates) {
    List<RecalledHit> scored = new ArrayList<>();
    for (RankedCandidate found : candidates) {
      double score = query.ranking.scorer().score(found);
      if (score > 0) {
        scored.add(
            new RecalledHit(found, score, score(found.later()), found.quotation(), List.of()));
      }
    }
    scored.sort(
        Comparator.comparingDouble(RecalledHit::score)
            .thenComparing(s -> s.memory().time())
            .reversed());
    return scored;
  }

  /** Picks the best episodes without repeats, and keeps some places for other conversations. */
  private List<RecalledHit> choose(List<RecalledHit> ranked, int limit) {
    RecallProfile profile = query.profile;
    long available = ranked.stream().filter(this::isFromElsewhere).count();
    long reserved = Math.min(available, Math.min(profile.reach(), limit / 3));
    Set<List<Object>> said = new HashSet<>();
    List<RecalledHit> chosen = new ArrayList<>();
    int fromElsewhere = 0;
    for (int i = 0; i < ranked.size() && chosen.size() < limit; i++) {
      RecalledHit next = ranked.get(i);
      boolean elsewhere = isFromElsewhere(next);
      boolean hasRoom =
          elsewhere
              ? fromElsewhere < profile.reach()
              : chosen.size() - fromElsewhere < limit - reserved;
      if (hasRoom && said.add(wordingOf(next.found().line()))) {
        chosen.add(next);
        fromElsewhere += elsewhere ? 1 : 0;
      }
    }
    return chosen;
  }

  private boolean isFromElsewhere(RecalledHit episode) {
    return query.scope.conversation().isPresent() && !query.isInConversation(episode.memory());
  }

  /**
   * Returns what two episodes share if one repeats the other: the same words in the same order,
   * apart from case, punctuation, inflection and fillers. Vectors cannot decide this, since "my
   * email is A" is as near to "my email is B" as to its own rewording.
   */
  private static List<Object> wordingOf(BlockEntry line) {
    Episode episode = line.episode();
    // The same step in another run is another attempt, with an outcome of its own.
    boolean isStep = Steps.isStep(episode) || episode.kind().equals(EpisodeKind.OUTCOME);
    Optional<String> run = isStep ? episode.scope().conversation() : Optional.empty();
    Object words = line.wording() == 0 ? episode.text() : line.wording();
    return List.of(episode.role(), episode.speaker(), run, words);
  }
}
