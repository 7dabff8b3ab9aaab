package dev.engram4j.internal.recall;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.engram4j.EpisodeKind;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.Role;
import dev.engram4j.Scorer;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.facts.KeyRules;
import dev.engram4j.internal.facts.VisibleFacts;
import dev.engram4j.internal.store.format.Episode;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One owner's index without an engine or an embedder around it. */
final class Memories {
  static final ZonedDateTime NOW = ZonedDateTime.of(2025, 6, 12, 12, 0, 0, 0, ZoneOffset.UTC);
  static final MemoryScope ANN = MemoryScope.user("ann");

  final SearchIndex index = new SearchIndex(Calibration.ofWords());
  final Set<Episode> hidden = new HashSet<>();
  final Set<Episode> inWindow = new HashSet<>();

  RecallProfile profile = RecallProfile.chatbot();
  Scorer scorer = Scorer.DEFAULT;
  MemoryScope asker = ANN;

  private final List<Fact> facts = new ArrayList<>();
  private final List<Fact> ended = new ArrayList<>();
  private long serial;

  /** Adds a user's message in a conversation of its own. */
  Episode note(String text) {
    return add("c" + serial, Role.USER, text);
  }

  Episode add(String conversation, Role role, String text) {
    return add(conversation, role, text, serial + 1);
  }

  Episode add(String conversation, Role role, String text, long place) {
    serial++;
    Episode episode =
        new Episode(
            serial,
            place,
            "e" + serial,
            "t" + serial,
            ANN.conversation(conversation),
            role,
            Optional.empty(),
            EpisodeKind.MESSAGE,
            text,
            NOW.minusDays(3).toInstant(),
            ZoneOffset.UTC,
            0.5,
            Optional.empty(),
            Map.of(),
            false,
            false);
    index.add(episode);
    return episode;
  }

  void fact(String key, String text, boolean pinned) {
    serial++;
    facts.add(
        fact(serial, SemanticFact.USER, key, text, SemanticFact.Status.CURRENT, pinned, List.of()));
    index.addFact(serial, text);
  }

  /** Adds a fact that an episode gave and that no longer holds. */
  void ended(Episode source, String subject, String key, String value, SemanticFact.Status status) {
    ended.add(fact(0, subject, key, value, status, false, List.of(source.id())));
  }

  private static Fact fact(
      long serial,
      String subject,
      String key,
      String text,
      SemanticFact.Status status,
      boolean pinned,
      List<String> sources) {
    return new Fact(
        serial,
        "f" + serial,
        ANN,
        subject,
        key,
        text,
        text,
        status,
        SemanticFact.Origin.STATED,
        NOW.toInstant(),
        NOW.toInstant(),
        Optional.empty(),
        NOW.toInstant(),
        0.8,
        0.5,
        pinned,
        false,
        false,
        sources,
        Optional.empty());
  }

  Recollection recall(String text) {
    return recall(text, null);
  }

  Recollection recall(String text, Vectors vectors) {
    Ranking ranking =
        new Ranking(scope -> profile, scorer, null, Memories::tokens, new KeyRules(List.of()));
    ParsedQuery query =
        new ParsedQuery(
            asker, text, text, vectors, Calibration.ofWords(), NOW, profile, ranking, false);
    Recall recall = new Recall(query);
    recall.search(
        new Corpus(
            index,
            new VisibleFacts(List.copyOf(facts), List.copyOf(ended)),
            id -> Optional.empty(),
            fact -> Optional.empty(),
            episode -> !hidden.contains(episode),
            episode -> true,
            inWindow::contains,
            serial -> 0));
    return recall.finish();
  }

  List<String> texts(String question) {
    return recall(question).episodes().stream().map(EpisodicEntry::text).toList();
  }

  static int tokens(String text) {
    return (text.getBytes(UTF_8).length + 3) / 4;
  }
}
