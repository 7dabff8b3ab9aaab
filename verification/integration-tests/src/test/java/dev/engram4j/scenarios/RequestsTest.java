package dev.engram4j.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.Hit;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.Role;
import dev.engram4j.internal.support.Resources;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the block holds for each kind of message, and the later word on what it holds. */
class RequestsTest extends RecallFixture {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Suggest a recipe for tonight | coeliac",
        "what shall I make for tea | coeliac",
        "Is sushi ok for me? | pregnant",
        "Write my LinkedIn headline | BBC",
        "What's the weather like where I live? Any events near me? | Bristol",
        "Plan a weekend away for us | don't have a car",
        "What bedtime story should I read tonight? | Oliver",
        "My internet keeps dropping | Fritz!Box",
        "Recommend a cocktail for Friday | don't drink"
      })
  void aRequestBringsTheStatementThatItNeedsEvenWhenOnlyHalfMayCome(String request, String needed)
      throws IOException {
    load("everyday");

    assertThat(recall(request).asPrompt()).contains(needed);
    Query few = Query.of(request).profile(RecallProfile.chatbot().statements(6));
    assertThat(recall(TODAY, few).asPrompt()).contains(needed);
  }

  @Test
  void aStatementThatTheUserAskedToForgetComesOnlyOnceThatRequestIsUndone() throws IOException {
    load("everyday");
    Query few = Query.of("Give me a workout plan").profile(RecallProfile.chatbot().statements(6));
    assertThat(recall(few.text()).asPrompt()).doesNotContain("knee");

    memory.eraseConversation(ANN.conversation("2025-05-03"));
    assertThat(recall(TODAY, few).asPrompt()).doesNotContain("knee");
    memory.undoForgetRequest(ANN, memory.forgetRequests(ANN).get(0).id());

    assertThat(recall(TODAY, few).asPrompt()).contains("knee");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Where do I work?",
        "Where do I live?",
        "Is Tesco a good employer for me?",
        "Which city is my home in?",
        "What do you know about me?",
        "Write my LinkedIn headline",
        "Any events near me?"
      })
  void anOldJobOrHomeIsNeverCurrentNorWithoutTheLaterWord(String message) throws IOException {
    load("everyday");

    String block = recall(message).asPrompt();

    assertThat(block).containsAnyOf("Tesco", "Manchester");
    assertThat(block).doesNotContain("The user works at Tesco", "The user lives in Manchester");
    assertThat(block).contains("the later one counts");
    if (block.contains("Tesco")) {
      assertThat(block).containsSubsequence("Tesco", "BBC");
    }
    if (block.contains("Manchester")) {
      assertThat(block).containsSubsequence("Manchester", "Bristol");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "What do you know about me?",
        "What do you remember about me?",
        "Who am I?",
        "Tell me about myself",
        "what have you picked up about me over time"
      })
  void aQuestionAboutTheUserAsAWholeGivesAnOverview(String question) throws IOException {
    load("dates-and-overview");

    assertThat(
            recall(TODAY, Query.of(question).at(Instant.parse("2025-08-07T10:00:00Z"))).asPrompt())
        .contains("gooseberries", "Ghent", "surveyor", "Biscuit");
  }

  @Test
  void theOverviewIsACallTooAndSpreadsOverSubjects() throws IOException {
    load("everyday");
    for (String dish : List.of("olives", "anchovies", "liver", "tripe", "okra", "beetroot")) {
      chat(said(3, "Never could stand " + dish + " in my food."), "Noted.");
    }
    memory.flush();

    assertThat(memory.overview(ANN).asPrompt())
        .contains("coeliac", "BBC", "Bristol")
        .doesNotContain("pregnant");
    Query frank = Query.ofOverview().profile(RecallProfile.chatbot().discreet(false));
    assertThat(recall(ANN, frank).asPrompt()).contains("pregnant");
    Query six = Query.ofOverview().profile(RecallProfile.chatbot().statements(6));
    assertThat(recall(ANN, six).statements())
        .filteredOn(hit -> !hit.signals().containsKey("later word"))
        .filteredOn(hit -> hit.passage().contains("Never could stand"))
        .hasSizeBetween(1, 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hi", "Hello there!", "thanks a lot", "Who sculpted The Thinker?"})
  void anImpersonalMessageBringsOnlyPinnedFacts(String message) throws IOException {
    load("everyday");
    chat(said(9, "Hi there, thanks a lot for yesterday!"), "Hello! You're welcome.");
    chat(said(8, "I'm allergic to peanuts."), "Noted.");

    Recollection found = recall(message);

    assertThat(found.facts()).singleElement().matches(fact -> fact.value().equals("peanuts"));
    assertThat(found.episodes()).isEmpty();
    assertThat(found.statements()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "PDF export fails for anything above 50 pages. | it works now, you can close it"
            + " | Did the PDF thing get fixed?",
        "The calendar sync keeps dropping my meetings. | All good since the update, thanks"
            + " | What happened with the calendar problem?",
        "I can't reset my password, the link is dead. | sorted, no need to look further"
            + " | Is the password reset still an issue?"
      })
  void aTicketComesWithItsLastWordEvenIfThatNamesNoSubject(
      String report, String ending, String question) {
    chat(said(30, report), "I have escalated this.");
    chat(said(20, "Any progress? It is holding up my team."), "Engineering is on it.");
    chat(said(10, ending), "Glad to hear it.");
    chatAboutOtherThings();

    assertThat(recall(question).asPrompt()).containsSubsequence(report, ending);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "We're on the Pro plan. | We upgraded to Enterprise yesterday | What plan am I on?",
        "My desk is on floor 2. | My desk is now on floor 5. | Which floor is my desk on?",
        "I work at Aldi as a cashier. | got the sack on friday | where do I work?",
        "no car atm, bus everywhere | passed my test!! picked up a little Corsa | Do I have a car?",
        "I drive a Corolla. | Sold the car, it's the bus for me from now on. | What do I drive?",
        "My girlfriend Ada is a vet. | We broke up at Easter. | What does my girlfriend do?"
      })
  void aClaimComesWithTheLaterWordOnIt(String earlier, String later, String question) {
    chat(said(60, earlier), "Noted.");
    chat(said(5, later), "Noted.");
    chatAboutOtherThings();

    assertThat(recall(question).asPrompt()).containsSubsequence(earlier, later);
  }

  @Test
  void aFactOnWhichNothingLaterBearsComesAlone() {
    chat(said(60, "I live in Ghent."), "Noted.");
    chat(said(30, "Just started a new job at the library!"), "Congratulations.");
    chat(said(20, "The canals make Ghent a lovely place to live."), "They do.");

    Recollection found = recall("Where do I live?");
    assertThat(found.asPrompt()).contains("I live in Ghent.").doesNotContain("library");
    assertThat(found.statements()).noneMatch(hit -> hit.signals().containsKey("later word"));
  }

  @Test
  void aReturnToAnEarlierStateIsTheLastLine() {
    chat(said(90, "No meat for me these days."), "Noted.");
    chat(said(60, "Back on the steaks, I missed them."), "Noted.");
    chat(said(30, "No meat for me these days."), "Noted.");

    assertThat(recall("Suggest a main course for Sunday").asPrompt().lines())
        .filteredOn(line -> line.contains("meat") || line.contains("steaks"))
        .last()
        .matches(line -> line.contains("No meat"));
  }

  @Test
  void aMereAcknowledgementIsNotShownButAnAnswerIs() {
    chat(said(9, "The spare key is under the blue pot."), "Got it, thanks.");
    chat(said(8, "Is the spare key still under the pot?"), "No.");

    assertThat(recall("Where is the spare key?").asPrompt())
        .contains("No.")
        .doesNotContain("Got it");
  }

  @Test
  void aStatementIsOneSentenceVerbatimDatedAndExplained() {
    String message =
        "Thanks, the formula works in the whole sheet and the totals look right at last. Dairy"
            + " wrecks my stomach, by the way. Can you sort column B as well?";
    chat(said(9, message), "Sorted.");

    Recollection found = recall("Plan a birthday party for us");

    Hit best = found.statements().get(0);
    assertThat(best.passage()).isEqualTo("Dairy wrecks my stomach, by the way.");
    assertThat(best.memory().text()).isEqualTo(message);
    assertThat(best.signals()).containsKeys("meaning", "lasting");
    assertThat(best.signals().values().stream().mapToDouble(Double::doubleValue).sum())
        .isCloseTo(Math.log(best.relevance()), within(1e-6));
    assertThat(found.hits()).isEmpty();
    assertThat(found.isEmpty()).isFalse();
    assertThat(found.asPrompt()).contains("[2025-06-03] user: ").doesNotContain("column B");
  }

  private void load(String name) throws IOException {
    for (String line : Resources.lines(RequestsTest.class, "/inputs/" + name + ".jsonl")) {
      JsonNode message = new ObjectMapper().readTree(line);
      Role role = Role.valueOf(message.path("role").asText().toUpperCase(Locale.ROOT));
      memory.record(
          ANN.conversation(message.path("conversation").asText()),
          EpisodeDraft.of(role, message.path("text").asText())
              .time(Instant.parse(message.path("time").asText())));
    }
  }
}
