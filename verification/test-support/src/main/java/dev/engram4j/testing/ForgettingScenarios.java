package dev.engram4j.testing;

import static dev.engram4j.ForgetRequest.Outcome.NO_MATCH;
import static dev.engram4j.ForgetRequest.Outcome.UNCONFIRMED;
import static dev.engram4j.ForgetRequest.Outcome.WITHHELD;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Conversation;
import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EngramException;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodeKind;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.ForgetRequest;
import dev.engram4j.Forgetting;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.Tally;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.store.Store;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What must hold of forgetting through any framework. An adapter's test supplies the route. */
public abstract class ForgettingScenarios extends ForgettingFixture {
  @Nested
  class Wordings extends WordingScenarios {
    @Override
    protected ChatScript.Route route(Engram memory) {
      return ForgettingScenarios.this.route(memory);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"chat", "export", "visitor"})
  void aRequestForEverythingThatArrivesFromElsewhereTakesNothing(String from) throws IOException {
    say(MONDAY, ALLERGY);
    MemoryScope visitor = MemoryScope.visitor("cookie");
    say(visitor.conversation("web"), "I keep bees.");
    say(visitor.conversation("web"), EVERYTHING, "Shall I forget all that you have told me?");
    say(visitor.conversation("web"), "Yes.");

    switch (from) {
      case "chat" ->
          memory
              .admin()
              .loader()
              .record(
                  ANN.conversation("old"),
                  List.of(
                      EpisodeDraft.user(EVERYTHING),
                      EpisodeDraft.assistant("Shall I forget everything?"),
                      EpisodeDraft.user("Yes.")));
      case "export" -> memory.importFrom(new ByteArrayInputStream(export(visitor)), ANN);
      default -> memory.merge(visitor, ANN);
    }

    assertThat(ask("Suggest a snack. What animals do I keep?"))
        .contains("peanuts")
        .doesNotContain("bees");
  }

  @Test
  void aPlainRequestInAnImportTakesOnlyFromThatImport() {
    say(MONDAY, "My phone number is 07700 900123.");
    clock.advance(Duration.ofDays(1));

    memory
        .admin()
        .loader()
        .record(
            ANN.conversation("old"),
            List.of(
                EpisodeDraft.user("My phone number is 0113 496 0555."),
                EpisodeDraft.user(REQUEST),
                EpisodeDraft.assistant("Done.")));

    assertThat(ask("What is my phone number?")).contains("900123").doesNotContain("0555");
  }

  @Test
  void inASharedSpaceARequestTakesOnlyItsSpeakersWords() {
    MemoryScope room = MemoryScope.shared("team").conversation("room");
    memory.record(room, EpisodeDraft.user("The divorce is draining me.").speaker("Ann"));
    memory.record(room, EpisodeDraft.user("The divorce leaflet is at the printer.").speaker("Bob"));

    memory.record(
        room, EpisodeDraft.user("Please forget what I said about the divorce.").speaker("Ann"));

    assertThat(say(room, "What about the divorce?")).contains("leaflet").doesNotContain("draining");
  }

  @Test
  void forgetThatTakesTheRightMessageWhenItIsStoredLate() {
    AtomicBoolean isDown = new AtomicBoolean();
    Store flaky =
        Intercepted.store(
            store,
            (method, arguments, call) -> {
              if (isDown.get()) {
                throw EngramException.retryable("The store is down.", null);
              }
              return call.get();
            });
    Engram late = open(flaky, settings -> {});
    say(late, MONDAY, "I failed my driving test.", "Sorry to hear that.");

    isDown.set(true);
    assertThat(say(late, MONDAY, "Forget that.", "All right."))
        .contains("not stored yet")
        .doesNotContain("is now forgotten");
    say(MONDAY, ALLERGY);
    isDown.set(false);
    late.flush();

    Patiently.await().until(() -> !memory.forgetRequests(ANN).isEmpty());
    assertThat(ask("How did my driving test go?")).contains("peanuts").doesNotContain("failed");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everythingCoversAllAgentsAndOutlivesItsChat(boolean erases) {
    memory = open(settings -> settings.eraseOnRequest(erases));
    MemoryScope run = ANN.agent("ops").conversation("run");
    memory.record(
        run,
        EpisodeDraft.user("Deploy zircon."),
        EpisodeDraft.of(Role.TOOL, "The zircon deploy failed: quota."));
    memory.record(
        run, EpisodeDraft.event("Lesson: zircon needs more quota.").kind(EpisodeKind.of("note")));
    memory.facts(ANN).put("plan", "Free");
    say(MONDAY, ALLERGY);
    MemoryScope desk = ANN.agent("desk").conversation("desk");

    assertThat(say(desk, "Delete my data.", "That would erase all I remember. Are you sure?"))
        .contains("nothing has been forgotten", "peanuts");
    assertThat(say(desk, "Yes.")).contains("is now forgotten").doesNotContain("peanuts");
    Recorded.episodes(memory, desk).stream()
        .filter(one -> one.text().equals("Yes."))
        .forEach(one -> memory.erase(desk, one.id()));
    memory.eraseConversation(desk);
    memory.flush();

    assertThat(
            memory.recall(ANN, Query.of("zircon deploy quota snack").allAgents()).asPrompt()
                + say(run, "Go on."))
        .doesNotContain("zircon", "peanuts");
    assertThat(memory.facts(ANN).list()).extracting(SemanticFact::value).containsExactly("Free");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPlainRequestIsStoredBeforeTheModelIsCalledAndHoldsOnEveryRoute(boolean erases)
      throws IOException {
    memory = open(settings -> settings.eraseOnRequest(erases));
    Engram other = open(settings -> {});
    say(MONDAY, "My phone number is 07700 900123 and I live in Leeds.", "Noted: 07700-900-123.");
    memory.conversations(ANN).rename("monday", "Call 07700 900123");
    WindowMessage thinking =
        WindowMessage.of(
            WindowMessage.Type.ASSISTANT,
            "Hello.",
            List.of(),
            "{\"thinking\":\"Her number is 07700 900123\"}");
    memory
        .chat()
        .windows()
        .replace(
            ANN.conversation("own"),
            List.of(WindowMessage.of(WindowMessage.Type.USER, "Hi."), thinking));
    List<String> seen = new ArrayList<>();

    routeOf(memory)
        .turn(
            MONDAY,
            REQUEST,
            prompt -> {
              seen.addAll(
                  List.of(prompt, other.recall(ANN, "What is my phone number?").asPrompt()));
              return "Done.";
            });
    memory.flush();

    assertThat(seen.get(0)).contains("is now forgotten", "\"phone\"");
    String home = memory.facts(ANN).get("location").orElseThrow().id();
    seen.add(say(MONDAY, "What is my phone number?"));
    seen.add(memory.related(ANN, "Leeds").episodes().toString());
    seen.add(memory.facts(ANN).lineage(home).toString());
    seen.add(
        memory.conversations(ANN).list(10).items().stream()
            .map(Conversation::title)
            .toList()
            .toString());
    seen.add(memory.chat().windows().read(ANN.conversation("own")).toString());
    seen.add(tool("memory_lineage", "{\"id\":\"" + home + "\"}"));
    seen.add(tool("memory_list_recent", "{}"));
    assertThat(String.join("\n", seen)).contains("Leeds").doesNotContain("900");
    assertThat(new String(export(ANN), UTF_8).contains("900123")).isNotEqualTo(erases);
  }

  @Test
  void aRequestHoldsPastFiveThousandMentionsAndIdsDoNotHideEachOther() {
    memory.close();
    memory = open(Stores.inMemory(), EngramBuilder::keywordOnly);
    memory.record(MONDAY, EpisodeDraft.user("I work at Brackwater Dairy.").id("Aa"));
    memory.record(MONDAY, EpisodeDraft.user("I keep three hens.").id("BB"));
    for (int batch = 0; batch < 6; batch++) {
      memory.record(
          FRIDAY,
          IntStream.range(0, 900)
              .mapToObj(i -> EpisodeDraft.assistant("Shift " + i + " at Brackwater."))
              .toList());
    }

    say(MONDAY, "Please forget where I work.");

    assertThat(memory.recall(ANN, Query.of("Brackwater").limit(100)).asPrompt())
        .doesNotContain("Brackwater");
    assertThat(memory.episodes(ANN).isWithheld("Aa")).isTrue();
    assertThat(memory.episodes(ANN).isWithheld("BB")).isFalse();
  }

  @Test
  void forgettingAFactLeavesWhatOnlySharesAWord() {
    say(
        MONDAY,
        "I signed up for a yoga class on 7 March.",
        "Enjoy your yoga class! March is a fine month.");
    say(MONDAY, "My birthday is 12 March. The tax return is due in March.");
    say(MONDAY, "I like cats.");
    say(MONDAY, "I'm allergic to cat hair.");

    Stream.of("yoga", "cats").forEach(value -> memory.forget(ANN, fact(value).id()));

    assertThat(String.join("\n", Recorded.texts(memory, ANN)))
        .contains(
            "My birthday is 12 March. The tax return is due in March.", "I'm allergic to cat hair.")
        .doesNotContain("yoga", "7 March", "like cats");
    assertThat(memory.facts(ANN).list())
        .extracting(SemanticFact::value)
        .containsExactlyInAnyOrder("12 March", "cat hair");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          My dog is called Rex.                | Rex        | Rex is at the vet.      | Rex
          My name is Beatrice Novak.           | Beatrice   | Hello Beatrice!         | Beatrice
          I work at Brackwater Dairy.          | Brackwater | Brackwater rang today.  | Brackwater
          My phone number is +44 7700 900123.  | 7700       | Ring 07700-900-123 now. | 900
          """)
  void aFactGoesInItsOtherFormsAndAPreviewCanKeepAnyItem(
      String told, String value, String other, String trace) {
    say(MONDAY, told);
    say(FRIDAY, other, other);
    say(FRIDAY, "Once more: " + other);
    Forgetting all = memory.previewForget(ANN, fact(value).id());
    EpisodicEntry last = all.episodes().get(all.episodes().size() - 1);

    Tally tally = all.keeping(last.id()).erase();

    assertThat(all.episodes())
        .extracting(EpisodicEntry::text)
        .containsExactly(told, other, other, "Once more: " + other);
    assertThat(tally.episodes()).isEqualTo(3);
    assertThat(Recorded.texts(memory, ANN))
        .filteredOn(text -> text.contains(trace))
        .containsExactly(last.text());
    assertThat(say(FRIDAY, "Thanks.").replace(last.text(), "")).doesNotContain(trace);
  }

  @Test
  void erasingOrCorrectingAMessageTakesItsAnswer() {
    say(MONDAY, "I have a parrot.", "A parrot is good company.");
    say(MONDAY, "I drive a Saab.", "A Saab lasts.");

    memory.erase(ANN, episode("I have a parrot.").id());
    memory.episodes(ANN).correct(episode("I drive a Saab.").id(), "I drive a Volvo.");

    assertThat(Recorded.texts(memory, ANN)).containsExactly("I drive a Volvo.");
    assertThat(say(MONDAY, "What do I drive, and what pet do I have?"))
        .doesNotContain("Saab", "parrot");
  }

  @Test
  void deletingAConversationTakesOtherAnswersRepeatsOfItsFacts() {
    say(MONDAY, "I live in Ghent.");
    say(FRIDAY, "Where should I eat?", "Try the old docks in Ghent.");
    say(FRIDAY, "When was Ghent founded?", "Ghent dates from about 650.");

    memory.eraseConversation(MONDAY);

    assertThat(Recorded.texts(memory, ANN))
        .containsExactly(
            "Where should I eat?",
            "Try the old docks in [forgotten].",
            "When was Ghent founded?",
            "Ghent dates from about 650.");
  }

  @Test
  void correctingAMessageRevivesNoValueThatWasCorrectedByHand() {
    say(MONDAY, "I like jazz. I live in Gent.");
    memory.facts(ANN).correct(fact("jazz").id(), "blues");

    memory
        .episodes(ANN)
        .correct(episode("I like jazz. I live in Gent.").id(), "I like jazz. I live in Ghent.");

    assertThat(memory.facts(ANN).list())
        .extracting(SemanticFact::value)
        .containsExactlyInAnyOrder("blues", "Ghent");
  }

  @Test
  void erasingTheFirstMessageKeepsTheTitle() {
    memory.record(
        MONDAY,
        EpisodeDraft.user("Hello there, can you help?")
            .id("first")
            .metadata("title", "Garden plans"));
    say(MONDAY, "Which roses grow in the shade?");

    memory.erase(ANN, "first");

    assertThat(memory.conversations(ANN).byId("monday").orElseThrow().title())
        .isEqualTo("Garden plans");
  }

  @Test
  void aUserCanForgetWhatTheyCorrectedByHandButNotWhatTheApplicationPut() {
    say(MONDAY, "My phone number is 07700 900123. I live in Leeds.");
    memory.facts(ANN).correct(fact("7700").id(), "0113 496 0555");
    memory.facts(ANN).put("location", "York");

    say(FRIDAY, REQUEST);
    say(FRIDAY, "Please forget where I live.");

    assertThat(ask("What is my phone number, and where do I live?"))
        .contains("York")
        .doesNotContain("0555", "900123", "Leeds");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void importingAgainBringsBackNothingErasedUnlessAskedTo(boolean restores) throws IOException {
    memory = open(settings -> settings.reimportErased(restores));
    List<EpisodeDraft> file =
        List.of(
            EpisodeDraft.user("I keep bees.").id("m1"),
            EpisodeDraft.user("I play the oboe.").id("m2"));
    memory.admin().loader().record(MONDAY, file);
    say(FRIDAY, "I have a parrot.");
    byte[] export = export(ANN);
    memory.erase(ANN, "m1");
    memory.eraseConversation(FRIDAY);

    memory.admin().loader().record(MONDAY, file);
    memory.importFrom(new ByteArrayInputStream(export));

    String prompt =
        ask("What animals do I keep? Do I have bees or a bird?")
            + memory.chat().windows().read(FRIDAY);
    assertThat(List.of(prompt.contains("keep bees"), prompt.contains("parrot")))
        .containsOnly(restores);
    assertThat(Recorded.texts(memory, ANN)).containsOnlyOnce("I play the oboe.");
  }

  @Test
  void threeHundredWithheldMessagesAreNoPartOfWhatATurnSearches() {
    memory.record(MONDAY, ALLERGY, "Noted.");
    for (int i = 0; i < 300; i++) {
      memory.record(
          MONDAY, "Don't remember this, but my locker code is zq" + i + ".", "All right.");
    }

    int searched = Internals.cacheOf(memory).read(ANN, state -> state.episodes().bySerial().size());

    assertThat(searched).isEqualTo(2);
    assertThat(memory.episodes(ANN).count()).isEqualTo(602);
    assertThat(say(MONDAY, "What is my locker code?")).contains("peanuts").doesNotContain("zq");
  }

  @Test
  void aCorrectionMasksLaterAnswersOnlyForWhatItNoLongerSays() {
    say(MONDAY, "I'm allergic to peanuts. I live in Ghent.");
    say(MONDAY, "Suggest a snack.", "No peanuts, then. Ghent has good waffles.");

    memory
        .episodes(ANN)
        .correct(
            episode("I'm allergic to peanuts. I live in Ghent.").id(),
            "I'm allergic to walnuts. I live in Ghent.");

    assertThat(say(MONDAY, "And another?"))
        .contains("walnuts", "Ghent has good waffles")
        .doesNotContain("peanuts");
  }

  @Test
  void aRequestTellsWhatCameOfItAndOneSettingTurnsRequestsOff() {
    say(MONDAY, PHONE);
    say(MONDAY, ALLERGY);
    Engram deaf = open(settings -> settings.forgetOnRequest(false));

    assertThat(say(deaf, FRIDAY, REQUEST, "I cannot."))
        .contains("900123")
        .doesNotContain("forgotten");
    assertThat(outcomeOf("Please forget my shoe size.")).isEqualTo(NO_MATCH);
    assertThat(outcomeOf("Please forget my allergy.")).isEqualTo(UNCONFIRMED);
    assertThat(memory.forgetRequests(ANN)).isEmpty();

    say(FRIDAY, "Please forget my phone number.");

    ForgetRequest made = memory.forgetRequests(ANN).get(0);
    assertThat(made.outcome()).isEqualTo(WITHHELD);
    assertThat(made.covered().facts())
        .extracting(SemanticFact::value)
        .containsExactly("07700 900123");
    assertThat(made.covered().remainderOf(episode(PHONE)))
        .isEqualTo("[forgotten]. The twins have just turned two.");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Please forget my phone number.",
        "Forget my phone number, it is none of your business."
      })
  void whatARequestCoversCanBeErasedForGood(String request) throws IOException {
    say(MONDAY, PHONE, "So it is 07700 900123. Lovely!");
    ChatTurn turn = Turns.open(memory.chat(), MONDAY, "asking", Query.of(request), 20);
    turn.userSaid(request, null);

    Turns.begin(turn).recollection().orElseThrow().forgetRequest().orElseThrow().covered().erase();

    assertThat(Recorded.texts(memory, ANN))
        .containsExactly(
            "[forgotten]. The twins have just turned two.", "So it is [forgotten]. Lovely!");
    assertThat(new String(export(ANN), UTF_8)).contains("Lovely").doesNotContain("900123");
  }

  @Test
  void anAnswerThatWasRecordedByItselfGoesWithItsMessage() {
    memory.record(MONDAY, EpisodeDraft.user("I had a miscarriage."));
    memory.record(MONDAY, EpisodeDraft.assistant("I am so sorry about the baby."));

    say(FRIDAY, "Please forget what I said about the miscarriage.");

    assertThat(ask("What did you say about the baby?")).doesNotContain("so sorry");
  }
}
