package dev.engram4j.internal.recall;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.ForgetRequest;
import dev.engram4j.Hit;
import dev.engram4j.Hit.Part;
import dev.engram4j.MemoryItem;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.internal.agent.Steps;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.recall.Timeline.Shown;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Clip;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Fits the hits into the token budget, which is a ceiling and no target. Each is first taken at its
 * briefest, part by part and best first. What room is left goes to longer passages of the episodes,
 * and to their surrounding turns.
 */
final class Budget {
  /** The lengths that an episode's passage may have, longest first. */
  private static final int[] PASSAGE_CHARS = {1600, 1000, 700, 560, 400, 300, 200, 140, 80};

  /** A surrounding turn gets this share of that, and is left out if that is too little. */
  private static final double SURROUNDING_SHARE = 0.35;

  private static final int LEAST_SURROUNDING_CHARS = 100;

  /** A request needs to know that something came up, and not all that was said. */
  private static final int REQUEST_CHARS = 140;

  private static final int FACT_CHARS = 500;

  /** A tool's result is mostly bulk, so an agent's step is shown briefly whatever the budget. */
  private static final int STEP_CHARS = 400;

  /** The share of the budget that the standing part may fill while there is anything else. */
  private static final double STANDING_SHARE = 0.6;

  private static final int MOST_CHARS_A_TOKEN = 4;

  /** What must not be missed comes first: an allergy outranks a wish for short answers. */
  private static final List<Part> BY_NEED =
      List.of(Part.ALWAYS_TRUE, Part.INSTRUCTIONS, Part.CONTEXT, Part.THIS_MESSAGE);

  private final ParsedQuery query;
  private final Excerpts excerpts;
  private final RunNotes notes;
  private final Block block;
  private final int budget;

  Budget(ParsedQuery query, Excerpts excerpts, RunNotes notes) {
    this.notes = notes;
    this.query = query;
    this.excerpts = excerpts;
    this.block = new Block(query, notes.text());
    this.budget = query.profile.budget();
  }

  /** Returns more characters than any block under a profile can show. */
  static long mostChars(RecallProfile profile) {
    return (long) MOST_CHARS_A_TOKEN * profile.budget();
  }

  /** Takes the hits, best first, and lines of our own with which the block ends. */
  Recollection fill(List<RecalledHit> ranked, String note, Optional<ForgetRequest> request) {
    List<RecalledHit> taken = take(ranked);
    Draft draft = draft(taken, briefest());
    // A token counter may give the whole block more tokens than the sum of its lines.
    while (draft.tokens() > budget && !taken.isEmpty()) {
      taken.remove(taken.size() - 1);
      draft = draft(taken, briefest());
    }
    boolean canGrow =
        taken.stream()
            .map(RecalledHit::found)
            .anyMatch(one -> one.isEpisode() && (!query.isRequest() || !one.around().isEmpty()));
    for (int low = 0, high = PASSAGE_CHARS.length - 1; canGrow && low < high; ) {
      int middle = (low + high - 1) / 2;
      Draft fuller = draft(taken, PASSAGE_CHARS[middle]);
      if (fuller.tokens() <= budget) {
        draft = fuller;
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    String prompt = Block.with(draft.prompt(), note);
    int tokens = note.isEmpty() ? draft.tokens() : count(prompt);
    return new FilledBlock(
        draft.hits(), draft.statements(), prompt, tokens, notes.lessons, request);
  }

  private int briefest() {
    return query.isRequest() ? REQUEST_CHARS : PASSAGE_CHARS[PASSAGE_CHARS.length - 1];
  }

  private List<RecalledHit> take(List<RecalledHit> ranked) {
    boolean isAllStanding = ranked.stream().allMatch(hit -> hit.part().isStanding());
    List<RecalledHit> byNeed = new ArrayList<>(ranked);
    byNeed.sort(Comparator.comparingInt(hit -> BY_NEED.indexOf(hit.part())));
    List<RecalledHit> taken = new ArrayList<>();
    Set<String> counted = new HashSet<>();
    int used = count(block.frame());
    for (RecalledHit hit : byNeed) {
      Set<String> added = new HashSet<>();
      linesOf(hit, briefest())
          .forEach(line -> added.addAll(List.of(Block.heading(line.part()), block.line(line))));
      added.removeAll(counted);
      int tokens = added.stream().mapToInt(this::count).sum();
      boolean isBounded = hit.part().isStanding() && !isAllStanding && !taken.isEmpty();
      if (used + tokens <= (isBounded ? STANDING_SHARE * budget : budget)) {
        used += tokens;
        counted.addAll(added);
        taken.add(hit);
      }
    }
    return taken;
  }

  private Draft draft(List<RecalledHit> taken, int chars) {
    Timeline timeline = new Timeline();
    List<Hit> facts = new ArrayList<>();
    List<Hit> episodes = new ArrayList<>(notes.hits);
    Map<List<Object>, Hit> statements = new LinkedHashMap<>();
    for (RecalledHit hit : taken) {
      linesOf(hit, chars).forEach(timeline::add);
      if (!hit.found().isEpisode() && hit.memory() instanceof Fact) {
        facts.add(hit.shownAs(passageOf(hit.found().line(), chars), List.of()));
      }
      Stream.concat(Stream.of(hit), hit.later().stream())
          .filter(one -> !one.found().isEpisode() && one.memory() instanceof Episode)
          .filter(one -> !one.found().isSentAnyway())
          .forEach(one -> statements.putIfAbsent(List.of(one.memory().id(), one.passage()), one));
    }
    Set<MemoryItem> shown = Collections.newSetFromMap(new IdentityHashMap<>());
    taken.stream().filter(hit -> hit.found().isEpisode()).forEach(hit -> shown.add(hit.memory()));
    for (RecalledHit hit : taken) {
      if (hit.found().isEpisode()) {
        List<EpisodicEntry> turns = surround(hit.found(), chars, timeline, shown);
        episodes.add(hit.shownAs(passageOf(hit.found().line(), chars), turns));
      }
    }
    String prompt = block.of(timeline.lines());
    return new Draft(
        Stream.concat(facts.stream(), episodes.stream()).toList(),
        statements.values().stream()
            .sorted(Comparator.comparingDouble(Hit::score).reversed())
            .toList(),
        prompt,
        prompt.isEmpty() ? 0 : count(prompt));
  }

  /** Returns the lines of a hit and of the later words on it, without surrounding turns. */
  private List<Shown> linesOf(RecalledHit hit, int chars) {
    List<Shown> lines = new ArrayList<>();
    BlockEntry line = hit.found().line();
    if (!hit.found().isSentAnyway()) {
      lines.add(new Shown(hit.part(), line, passageOf(line, chars)));
      BlockEntry question = line.question();
      if (question != null) {
        lines.add(new Shown(hit.part(), question, question.text()));
      }
    }
    hit.later().forEach(word -> lines.addAll(linesOf(word, chars)));
    return lines;
  }

  /** Adds the turns around an episode that are not shown yet, and returns all of them. */
  private List<EpisodicEntry> surround(
      RankedCandidate hit, int hitChars, Timeline timeline, Set<MemoryItem> shown) {
    int most = (int) (SURROUNDING_SHARE * hitChars);
    List<EpisodicEntry> turns = new ArrayList<>();
    for (BlockEntry line : most < LEAST_SURROUNDING_CHARS ? List.<BlockEntry>of() : hit.around()) {
      Episode turn = line.episode();
      turns.add(turn);
      if (!notes.shows(turn) && shown.add(turn)) {
        int chars = charsOf(line, most);
        // What leads up to a hit is the end of the turn before it.
        boolean leadsUp = turn.equals(hit.line().follows()) && !Steps.isStep(turn);
        String passage =
            leadsUp ? Excerpts.ending(turn.text(), chars) : Clip.passage(turn.text(), 0, chars);
        timeline.add(new Shown(hit.part(), line, passage));
      }
    }
    return turns;
  }

  private String passageOf(BlockEntry line, int chars) {
    return line.quote() != null ? line.text() : excerpts.best(line, charsOf(line, chars));
  }

  private static int charsOf(BlockEntry line, int most) {
    if (line.memory() instanceof Episode episode) {
      return Steps.isStep(episode) ? Math.min(most, STEP_CHARS) : most;
    }
    return FACT_CHARS;
  }

  private int count(String text) {
    return query.ranking.tokenCounter().applyAsInt(text);
  }

  /** A version of the block. */
  private record Draft(List<Hit> hits, List<Hit> statements, String prompt, int tokens) {}
}
