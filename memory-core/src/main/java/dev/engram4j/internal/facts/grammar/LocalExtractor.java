package dev.engram4j.internal.facts.grammar;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.FactDraft;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.spi.FactExtractor;
import dev.engram4j.spi.FactProposal;
import dev.engram4j.spi.FactProposal.Action;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Draws facts from English statements, with no model.
 *
 * <p>{@link Clauses} finds what a message asserts, {@link Clause} recasts each assertion in one
 * plain form, the rules of the {@link Grammar} say which fact it states or ends, and a {@link
 * Reading} turns that into proposals. Whatever a step does not understand it drops: a missed fact
 * is still in its episode, whereas a wrong one misleads every later turn.
 */
public final class LocalExtractor implements FactExtractor {
  /** The key that remembers under which speaker's name the owner writes. */
  private static final String SPEAKER = "speaker";

  /** How far back "Sorry, I meant B" can reach. */
  private static final int EPISODES_CORRECTABLE = 8;

  @Override
  public List<FactProposal> extract(List<EpisodicEntry> episodes, List<SemanticFact> known) {
    return extract(episodes, known, Stream::empty);
  }

  /** Also takes the preceding episodes, newest first, to which a "Sorry, I meant B" may refer. */
  public List<FactProposal> extract(
      List<EpisodicEntry> episodes,
      List<SemanticFact> known,
      Supplier<Stream<? extends EpisodicEntry>> before) {
    Beliefs beliefs = new Beliefs(known);
    List<EpisodicEntry> messages = episodes.stream().filter(e -> e.role() == Role.USER).toList();
    boolean alone = messages.stream().map(EpisodicEntry::speaker).distinct().count() == 1;
    Deque<EpisodicEntry> read = new ArrayDeque<>();
    for (EpisodicEntry message : messages) {
      Supplier<List<String>> earlier =
          () -> lastWords(message, Stream.concat(read.stream(), before.get()));
      new Reading(beliefs, message, writer(message, alone, beliefs), earlier).read();
      read.addFirst(message);
    }
    return beliefs.proposals();
  }

  /**
   * Reads the new text of a corrected message. Its speaker stays who they were, and the facts that
   * rested on the old text alone count as gone.
   */
  public List<FactProposal> extractAgain(
      EpisodicEntry message,
      List<SemanticFact> known,
      Supplier<Stream<? extends EpisodicEntry>> before) {
    Beliefs beliefs =
        new Beliefs(
            known.stream().filter(f -> !f.episodeIds().equals(List.of(message.id()))).toList());
    Subject writer = writer(message, false, new Beliefs(known));
    if (writer.isUser() && !writer(message, false, beliefs).isUser()) {
      takeForUser(writer.name(), message, beliefs);
    }
    new Reading(beliefs, message, writer, () -> lastWords(message, before.get())).read();
    return beliefs.proposals();
  }

  private static List<String> lastWords(
      EpisodicEntry message, Stream<? extends EpisodicEntry> newestFirst) {
    return newestFirst
        .limit(EPISODES_CORRECTABLE)
        .filter(episode -> episode.role() == Role.USER)
        .filter(episode -> episode.speaker().equals(message.speaker()))
        .map(EpisodicEntry::text)
        .toList();
  }

  /** The first speaker to be named is taken for the owner; any other is a subject of their own. */
  private static Subject writer(EpisodicEntry message, boolean alone, Beliefs beliefs) {
    Optional<String> speaker = message.speaker().map(name -> Clip.head(name, 100));
    if (speaker.isEmpty()) {
      return Subject.USER;
    }
    String name = speaker.get();
    List<Beliefs.Belief> names =
        beliefs.about(SemanticFact.USER, key -> key.equals(SPEAKER) || key.equals("name"));
    if (names.stream().anyMatch(known -> known.value().equalsIgnoreCase(name))) {
      return Subject.writer(SemanticFact.USER, name);
    }
    if (!alone || !names.isEmpty() || beliefs.hasHeardUser()) {
      return Subject.writer(name, name);
    }
    takeForUser(name, message, beliefs);
    return Subject.writer(SemanticFact.USER, name);
  }

  private static void takeForUser(String name, EpisodicEntry message, Beliefs beliefs) {
    beliefs.propose(
        Action.PUT,
        FactDraft.of(SPEAKER, name)
            .subject(SemanticFact.USER)
            .text("The user writes as " + name + ".")
            .origin(SemanticFact.Origin.INFERRED)
            .importance(0.1)
            .episodeIds(List.of(message.id())));
  }
}
