package dev.engram4j.samples.chatbot;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;

/** The page as it comes, with the stand-in model. */
@SpringBootTest(
    webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
    properties = {
      "engram4j.in-memory=true",
      "engram4j.turn-deadline=60s",
      "logging.level.root=warn"
    })
class ChatPageTest {
  private static final String ALLERGY = "I'm allergic to peanuts.";
  private static final String DIET = "Is there anything I can't eat?";

  @AutoClose private static Browser page;

  @BeforeEach
  void openPage(@LocalServerPort int port) {
    if (page == null) {
      page = Browser.start();
    }
    page.open(port);
  }

  @Test
  void aNewConversationRecallsItsOwnUserAndSaysWhy() throws IOException {
    assertThat(page.textOf("#model")).contains("stand-in");
    page.signIn("Ann");
    page.say(ALLERGY);
    page.newConversation();
    page.say("I live in Lisbon and work as a nurse.");
    page.newConversation();
    page.say("Our trip to Porto is booked for the second week of May.");
    page.newConversation();

    assertThat(page.say(DIET)).contains("peanuts");
    assertThat(page.say("When is the trip to Porto?"))
        .contains("second week of May")
        .containsOnlyOnce("I was sent");
    assertThat(page.textOf("#recalled .fact")).contains("peanuts", "every message");
    assertThat(page.textOf("#recalled .episode .note")).isNotBlank();
    assertThat(page.textOf("#recalled")).doesNotContain("I was sent");
    page.photograph("recalled");
    List<String> chat = page.textsOf("#messages p");
    page.reload();
    assertThat(page.textsOf("#messages p")).hasSize(4).isEqualTo(chat);

    page.signOut();
    page.signIn("Bob");
    assertThat(page.say(DIET)).contains("no memories");
  }

  @Test
  void aUserCorrectsAndErasesWhatIsRemembered() throws IOException {
    page.signIn("Zoë O'Neil");
    page.say(ALLERGY);
    page.click("#about-tab");
    page.click("#about .fact .correct");
    page.answerDialog("walnuts");
    page.eventually(() -> assertThat(page.textOf("#about .fact")).contains("walnuts"));
    page.photograph("about");
    page.newConversation();
    assertThat(page.say(DIET)).contains("walnuts");

    page.eventually(() -> assertThat(page.textOf("#about")).contains(DIET));
    page.click("#about .fact .danger");
    page.confirm();
    page.eventually(() -> assertThat(page.textOf("#about")).doesNotContain("walnuts"));

    page.click("#about .forget");
    page.confirm();
    page.eventually(() -> assertThat(page.textOf("#about")).contains("Nothing is remembered"));
    page.find(".welcome");
    page.eventually(() -> assertThat(page.textsOf("#conversations a")).isEmpty());
    assertThat(page.say(DIET)).contains("no memories");
  }

  @Test
  void aVisitorWhoSignsUpKeepsTheirMemoriesAndTheNextVisitorHasNone() {
    page.say(ALLERGY);
    page.click("#sign-up");
    page.answerDialog("Cleo");
    page.awaitUser("Cleo");
    assertThat(page.textsOf(".question p")).containsExactly(ALLERGY);
    page.newConversation();
    assertThat(page.say(DIET)).contains("peanuts");

    page.signOut();
    page.find(".welcome");
    assertThat(page.say(DIET)).contains("no memories");
  }

  @Test
  void theStandInSaysWhatARequestToForgetDid() {
    page.say("I live in Lisbon.");

    assertThat(page.say("Forget that.")).contains("no longer recalled").doesNotContain("Lisbon");
  }

  @Test
  void markupInAMemoryShowsAsText() {
    String markup = "The kayak is <img src=x> <b>green</b> {{row}}.";
    page.say(markup);
    page.newConversation();

    assertThat(page.say("What colour is the kayak?")).contains(markup);
    assertThat(page.textOf("#recalled")).contains(markup);
    page.click("#about-tab");
    page.eventually(() -> assertThat(page.textOf("#about")).contains(markup));
    assertThat(page.textsOf("#conversations a")).contains(markup);
    page.clickOnCard("The kayak is", "Erase");
    assertThat(page.confirm()).anyMatch(listed -> listed.contains(markup));
  }
}
