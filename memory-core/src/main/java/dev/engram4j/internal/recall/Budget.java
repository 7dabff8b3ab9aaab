package dev.engram4j.internal.recall;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.Hit;
import dev.engram4j.MemoryItem;
import dev.engram4j.Recollection;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.agent.Steps;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.support.Clip;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;

/**
 * Fits the best memories into the token budget: facts, then episodes, then statements. Episodes
 * leave statements the share that the message calls for. To that end their surrounding turns shrink
 * first, then their passages; only to keep the whole budget are the last hits dropped.
 */
final class Budget {
  private static final int ALL = Integer.MAX_VALUE;
  private static final List<Detail> DETAILS =
      List.of(
          new Detail(1600, 600, ALL, ALL),
          new Detail(1000, 320, ALL, ALL),
          new Detail(700, 200, ALL, ALL),
          new Detail(560, 140, ALL, ALL),
          new Detail(560, 140, 3, 3),
          new Detail(480, 120, 2, 3),
          new Detail(400, 100, 1, 3),
          new Detail(300, 0, 0, 2),
          new Detail(200, 0, 0, 1),
          new Detail(140, 0, 0, 0),
          new Detail(80, 0, 0, 0));
  private static final int FIRST_STRIDE = 4;

  /** A passage this short is seldom a whole sentence. */
  private static final int QUOTED_CHARS = 200;

  private static final int FACT_CHARS = 500;

  /** A tool's result is mostly bulk, so an agent's step is shown briefly whatever the budget. */
  private static final int STEP_CHARS = 400;

  // The shares of the budget that facts may fill while there is anything else to show.
  private static final double PINNED_SHARE = 0.6;
  private static final double FACT_SHARE = 0.25;
  private static final double FACT_SHARE_OF_REQUEST = 0.1;
  private static final double FACT_SHARE_OF_OVERVIEW = 0.45;

  /** The share of the budget that episodes leave to the statements of a request. */
  private static final double STATEMENT_SHARE = 0.7;

  private final QueryAnalysis inquiry;
  private final Excerpts excerpts;
  private final RunNotes notes;
  private final Block block;
  private final int budget;
  private final List<Scored> facts = new ArrayList<>();
  private final List<String> factPassages = new ArrayList<>();

  /** The best statement of each episode, which stands for the episode when that must be cut. */
  private final IdentityHashMap<MemoryItem, String> quotations = new IdentityHashMap<>();

  private Budget(QueryAnalysis inquiry, Excerpts excerpts, RunNotes notes) {
    this.notes = notes;
    this.inquiry = inquiry;
    this.excerpts = excerpts;
    this.block = new Block(inquiry.question().now(), notes.text());
    this.budget = inquiry.question().profile().budget();
  }

  /** Takes each kind of memory best first, pinned facts before the others. */
  static Recollection fill(
      QueryAnalysis inquiry,
      Excerpts excerpts,
      RunNotes notes,
      List<Scored> facts,
      List<Scored> episodes,
      List<Scored> statements) {
    Budget budget = new Budget(inquiry, excerpts, notes);
    statements.forEach(
        one -> budget.quotations.putIfAbsent(one.found().memory(), one.found().quotation()));
    budget.addFacts(facts, !episodes.isEmpty() || !statements.isEmpty());
    Draft draft = budget.addEpisodes(episodes, budget.roomFor(statements));
    return budget.addStatements(draft, statements);
  }

  private void addFacts(List<Scored> ranked, boolean leaveRoom) {
    double unpinnedShare =
        inquiry.isOverview()
            ? FACT_SHARE_OF_OVERVIEW
            : FACT_SHARE + inquiry.statementShare() * (FACT_SHARE_OF_REQUEST - FACT_SHARE);
    long used = 0;
    for (Scored fact : ranked) {
      BlockEntry line = fact.found().line();
      String passage = excerpts.best(line, FACT_CHARS);
      int tokens = count(factLine(line.memory(), passage)) + countStatements(fact.later());
      boolean pinned = line.memory() instanceof SemanticFact f && f.isPinned();
      double share = !leaveRoom ? 1 : pinned || facts.isEmpty() ? PINNED_SHARE : unpinnedShare;
      if (used + tokens <= share * budget) {
        used += tokens;
        facts.add(fact);
        factPassages.add(passage);
      }
    }
    while (!facts.isEmpty() && draft(List.of(), DETAILS.get(0)).tokens() > budget) {
      facts.remove(facts.size() - 1);
      factPassages.remove(factPassages.size() - 1);
    }
  }

  private int roomFor(List<Scored> statements) {
    double most = inquiry.statementShare() * STATEMENT_SHARE * budget;
    int wanted = 0;
    for (int i = 0; i < statements.size() && wanted < most; i++) {
      wanted += countStatements(statements.subList(i, i + 1));
    }
    return (int) Math.min(most, wanted);
  }

  private Draft addEpisodes(List<Scored> episodes, int reserved) {
    // Each step down is a lesser detail or, after the least, one hit fewer.
    int least = DETAILS.size() - 1;
    IntFunction<Draft> atStep =
        step ->
            draft(
                episodes.subList(0, episodes.size() - Math.max(0, step - least)),
                DETAILS.get(Math.min(step, least)));
    int tooLarge = episodes.isEmpty() ? least : -1;
    int fits = least + episodes.size();
    Draft fitting = null;
    while (fits - tooLarge > 1) {
      // Most blocks fit within a few steps, so the search begins among those.
      int step = Math.min((tooLarge + fits) / 2, tooLarge + FIRST_STRIDE + Math.max(0, tooLarge));
      // Beside a request's statements, hardly any do.
      step = fitting == null && tooLarge < 0 && reserved > budget / 2 ? least - 2 : step;
      Draft tried = atStep.apply(step);
      if (tried.tokens() <= budget - (step < least - 1 ? reserved : 0)) {
        fits = step;
        fitting = tried;
      } else {
        tooLarge = step;
      }
    }
    return fitting == null ? atStep.apply(fits) : fitting;
  }

  private Recollection addStatements(Draft draft, List<Scored> ranked) {
    int heading = draft.timeline().isEmpty() ? count(block.frame()) : 0;
    double room = Math.min(budget - draft.tokens() - heading, inquiry.statementShare() * budget);
    Timeline timeline = draft.timeline().copy();
    List<List<Scored>> added = new ArrayList<>();
    for (Scored statement : ranked) {
      List<Scored> group = new ArrayList<>(List.of(statement));
      group.addAll(statement.later());
      int tokens = countStatements(group.stream().filter(one -> !timeline.shows(one)).toList());
      if (tokens <= room) {
        room -= tokens;
        added.add(group);
        group.forEach(timeline::addStatement);
      }
    }
    // A counter need not give a whole the sum of its lines.
    Draft full = added.isEmpty() ? draft : render(draft.hits(), timeline);
    while (full.tokens() > budget && !added.isEmpty()) {
      added.remove(added.size() - 1);
      Timeline fewer = draft.timeline().copy();
      added.forEach(group -> group.forEach(fewer::addStatement));
      full = render(draft.hits(), fewer);
    }
    return new FilledBlock(
        full.hits(), full.timeline().statements(), full.prompt(), full.tokens(), notes.lessons());
  }

  private Draft draft(List<Scored> episodes, Detail detail) {
    Timeline timeline = new Timeline();
    List<Hit> hits = new ArrayList<>();
    for (int i = 0; i < facts.size(); i++) {
      hits.add(new RecalledHit(facts.get(i), factPassages.get(i), List.of()));
      facts.get(i).later().forEach(timeline::addStatement);
    }
    hits.addAll(notes.hits());
    Set<MemoryItem> taken = Collections.newSetFromMap(new IdentityHashMap<>());
    episodes.forEach(episode -> taken.add(episode.found().memory()));
    for (int rank = 0; rank < episodes.size(); rank++) {
      RankedCandidate found = episodes.get(rank).found();
      String passage = passageOf(found, detail);
      timeline.addEpisode(found.line(), passage);
      List<EpisodicEntry> surrounding = new ArrayList<>();
      for (BlockEntry line :
          rank < detail.surroundedHits() ? found.around() : List.<BlockEntry>of()) {
        surrounding.add((EpisodicEntry) line.memory());
        if (!notes.shows(line.memory()) && taken.add(line.memory())) {
          String text = line.memory().text();
          int chars = charsOf(line, detail.surroundingChars());
          // What leads up to a hit is the end of the turn before it.
          timeline.addEpisode(
              line,
              line.memory().equals(found.line().follows()) && !isStep(line)
                  ? Excerpts.ending(text, chars)
                  : Clip.passage(text, 0, chars));
        }
      }
      if (rank < detail.followedHits()) {
        episodes.get(rank).later().forEach(timeline::addStatement);
      }
      hits.add(new RecalledHit(episodes.get(rank), passage, List.copyOf(surrounding)));
    }
    return render(List.copyOf(hits), timeline);
  }

  private String passageOf(RankedCandidate episode, Detail detail) {
    String quotation = quotations.get(episode.memory());
    boolean isCut = episode.memory().text().length() > detail.hitChars();
    return quotation != null
            && isCut
            && detail.hitChars() <= QUOTED_CHARS
            && quotation.length() <= 2 * detail.hitChars()
        ? quotation
        : excerpts.best(episode.line(), charsOf(episode.line(), detail.hitChars()));
  }

  private static int charsOf(BlockEntry line, int most) {
    return isStep(line) ? Math.min(most, STEP_CHARS) : most;
  }

  private static boolean isStep(BlockEntry line) {
    return Steps.isStep((EpisodicEntry) line.memory());
  }

  private Draft render(List<Hit> hits, Timeline timeline) {
    List<String> current = new ArrayList<>();
    List<String> questioned = new ArrayList<>();
    for (int i = 0; i < facts.size(); i++) {
      RankedCandidate fact = facts.get(i).found();
      (fact.later().isEmpty() ? current : questioned)
          .add(factLine(fact.memory(), factPassages.get(i)));
    }
    String prompt = block.of(current, questioned, timeline.lines());
    return new Draft(hits, timeline, prompt, prompt.isEmpty() ? 0 : count(prompt));
  }

  private String factLine(MemoryItem memory, String passage) {
    boolean isLocked = memory instanceof Fact fact && inquiry.question().keyRules().isLocked(fact);
    return block.fact(memory, passage, isLocked);
  }

  private int countStatements(List<Scored> statements) {
    int tokens = 0;
    for (Scored statement : statements) {
      RankedCandidate found = statement.found();
      tokens += found.isSentAnyway() ? 0 : count(block.statement(found.line(), found.quotation()));
    }
    return tokens;
  }

  private int count(String text) {
    return inquiry.question().tokenCounter().applyAsInt(text);
  }

  /**
   * How much is shown of the episodes.
   *
   * @param surroundedHits how many of the hits come with their surrounding turns
   * @param followedHits how many come with the later words on them
   */
  private record Detail(int hitChars, int surroundingChars, int surroundedHits, int followedHits) {}

  /** A version of the block. */
  private record Draft(List<Hit> hits, Timeline timeline, String prompt, int tokens) {}
}
