package dev.engram4j.samples.chatbot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.admin.OwnerSummary;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.openqa.selenium.Rectangle;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;
import reactor.core.publisher.Flux;

/** Conversations, forgetting and changes of user, with a model that repeats the user's words. */
@SpringBootTest(
    webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
    properties = {
      "engram4j.in-memory=true",
      "engram4j.turn-deadline=60s",
      // Any base URL turns the stand-in off. This one is never called.
      "spring.ai.openai.base-url=http://127.0.0.1/unused",
      "logging.level.root=warn"
    })
@Import(ControlPageTest.EchoModel.class)
class ControlPageTest {
  private static final String ILLNESS = "I have diabetes.";
  private static final String HEALTH = "What do you know about my health?";

  @Primary
  static class EchoModel implements ChatModel {
    volatile String lastPrompt = "";

    @Override
    public ChatResponse call(Prompt prompt) {
      lastPrompt = prompt.getContents();
      String words = prompt.getUserMessage().getText().replaceAll("(?s)<memory>.*</memory>", "");
      return new ChatResponse(
          List.of(new Generation(new AssistantMessage("You said: " + words.strip()))));
    }

    @Override
    public Flux<ChatResponse> stream(Prompt prompt) {
      return Flux.just(call(prompt));
    }
  }

  @AutoClose private static Browser page;

  @Autowired private Engram memory;
  @Autowired private EchoModel model;

  @BeforeEach
  void openPageOnAnEmptyStore(@LocalServerPort int port) {
    if (page == null) {
      page = Browser.start();
    }
    memory.admin().owners(100).items().forEach(one -> memory.eraseOwner(one.owner()));
    page.open(port);
  }

  @Test
  void conversationsAreOpenedRenamedAndDeletedAndSurviveAReload() throws IOException {
    page.say("I live in Lisbon.");
    page.newConversation();
    page.say("I'm allergic to peanuts.");
    page.click("#conversations .rename");
    page.answerDialog("x".repeat(201));
    page.eventually(() -> assertThat(page.textOf("#dialog-problem")).contains("200"));
    page.answerDialog("<b>Food</b>");
    page.find("dialog:not([open])");

    page.reload();
    assertThat(page.textsOf("#conversations a"))
        .containsExactly("<b>Food</b>", "I live in Lisbon.");
    assertThat(page.textsOf("#messages p"))
        .containsExactly("I'm allergic to peanuts.", "You said: I'm allergic to peanuts.");

    page.click("#conversations li:nth-child(2) a");
    page.eventually(() -> assertThat(page.textOf("#messages")).contains("Lisbon"));
    page.say("It rains today.");
    assertThat(model.lastPrompt).contains("You said: I live in Lisbon.");
    page.click("#conversations .danger");
    assertThat(page.confirm()).hasSize(5).first().isEqualTo("The user lives in Lisbon.");
    page.find(".welcome");
    page.eventually(
        () -> assertThat(page.textsOf("#conversations a")).containsExactly("<b>Food</b>"));
    assertThat(stored()).contains("peanuts").doesNotContain("Lisbon");
  }

  @Test
  void anOldConversationIsReachedAndStaysListedOnceOpen() {
    for (int i = 1; i <= 31; i++) {
      memory.record(MemoryScope.user("Ann").conversation("c" + i), "Note " + i, "Noted.");
    }
    page.signIn("Ann");
    assertThat(page.textsOf("#conversations a")).hasSize(30);

    page.click("#conversations .older");
    page.click("#conversations a[href='#c1']");

    assertThat(page.textOf("#conversations .open a")).isEqualTo("Note 1");
    assertThat(page.textOf(".question")).isEqualTo("Note 1");
  }

  @Test
  void forgettingAFactSaysWhatWillGoReachesAnswersAndTakesNothingElse() throws IOException {
    page.say("I'm allergic to peanuts and I like jazz.");
    page.click("#about-tab");
    page.clickOnCard("likes jazz", "Forget");
    page.find("dialog[open]");
    page.photograph("forget");
    page.click("#dialog-cancel");
    assertThat(stored()).contains("jazz").doesNotContain("[forgotten]");

    page.clickOnCard("likes jazz", "Forget");
    String rest = "I'm allergic to peanuts and I like [forgotten].";
    assertThat(page.confirm()).containsExactly("The user likes jazz.", rest, "You said: " + rest);

    page.eventually(() -> assertThat(page.textsOf("body").get(0)).doesNotContain("jazz"));
    assertThat(page.textsOf("#messages p")).containsExactly(rest, "You said: " + rest);
    assertThat(page.textOf("#about .fact")).contains("peanuts");
    page.say("What music do I like, and what can't I eat?");
    assertThat(model.lastPrompt).contains("peanuts").doesNotContain("jazz");
    assertThat(stored()).doesNotContain("jazz");
  }

  @Test
  void erasingAMessageTakesItsAnswerAndItsFactsAsAnnounced() throws IOException {
    page.say("I like jazz.");
    page.say("I live in Lisbon.");
    page.click("#about-tab");

    page.click("#about .episode + .episode .danger");

    assertThat(page.confirm())
        .containsExactly(
            "The user lives in Lisbon.", "I live in Lisbon.", "You said: I live in Lisbon.");
    page.eventually(
        () ->
            assertThat(page.textsOf("#messages p"))
                .containsExactly("I like jazz.", "You said: I like jazz."));
    assertThat(stored()).contains("likes jazz").doesNotContain("Lisbon");
  }

  @Test
  void forgetThatInTheChatKeepsTheMessageAndItsAnswerFromRecall() throws IOException {
    page.say("I'm allergic to peanuts.");
    page.say(ILLNESS);

    page.say("Forget that.");
    assertThat(model.lastPrompt).contains("no longer recalled");
    assertThat(page.textsOf("#messages div:has(.mark) p"))
        .containsExactly(ILLNESS, "You said: " + ILLNESS, "Forget that.", "You said: Forget that.");
    page.photograph("withheld");

    page.say(HEALTH);
    assertThat(model.lastPrompt).contains("peanuts").doesNotContain("diabetes");
    page.newConversation();
    page.say(HEALTH);
    assertThat(model.lastPrompt).contains("peanuts").doesNotContain("diabetes");
  }

  @Test
  void deletingTheChatOfARequestToForgetBringsNothingBack() {
    page.say(ILLNESS);
    page.newConversation();
    page.say("Please forget my diabetes.");

    page.click("#conversations .danger");

    page.confirm();
    page.find(".welcome");

    page.say(HEALTH);
    assertThat(model.lastPrompt).doesNotContain("diabetes");
  }

  @Test
  void aMessageIsMarkedOnceItsFactHasChanged() {
    page.say("I live in Lisbon.");
    page.say("I moved to Porto.");

    assertThat(page.textsOf("#messages div:has(.mark) p")).containsExactly("I live in Lisbon.");
    page.reload();
    assertThat(page.textOf("#messages .mark")).isEqualTo("Outdated: Lisbon (location)");
    page.click("#about-tab");
    assertThat(page.textOf("#about .episode:has(.mark)")).contains("I live in Lisbon.", "Outdated");
  }

  @Test
  void afterAVisitorSignsInTheNextVisitorSeesNothingOfTheirIllness() throws IOException {
    page.say(ILLNESS);
    page.signIn("Ann");
    page.signOut();

    page.say(HEALTH);
    page.click("#about-tab");
    page.find("#about .episode");
    assertThat(page.textsOf("body").get(0)).doesNotContain("diabetes");
    assertThat(model.lastPrompt).doesNotContain("diabetes");
    assertThat(stored()).doesNotContain("diabetes");
  }

  @Test
  void aTabFollowsWhenAnotherChangesUser() {
    page.signIn("Ann");
    page.say(ILLNESS);

    page.inAnotherTab(
        () -> {
          page.signOut();
          page.signIn("Bob");
        });

    page.awaitUser("Bob");
    assertThat(page.textsOf("body").get(0)).doesNotContain("diabetes");
  }

  @Test
  void aTabThatMissedAChangeOfUserActsForNobody() throws IOException {
    memory.facts(MemoryScope.user("Bob")).put("city", "Oslo");
    page.signIn("Ann");
    page.say("I like jazz.");
    page.click("#about-tab");
    page.click("#about .forget");
    page.setUserCookie("Bob");

    page.click("#dialog-ok");
    page.eventually(() -> assertThat(page.textOf("#dialog-problem")).contains("changed user"));
    page.click("#dialog-cancel");
    page.find("#text").sendKeys(ILLNESS, Keys.ENTER);
    page.awaitIdle();
    assertThat(page.textOf("#problem")).contains("changed user");
    assertThat(page.find("#text").getDomProperty("value")).isEqualTo(ILLNESS);
    page.click("#sign-out");
    page.find("#problem:not([hidden])");

    assertThat(stored()).contains("Oslo", "jazz").doesNotContain("diabetes");
    page.reload();
    assertThat(page.textOf("#user")).isEqualTo("Bob");
  }

  @Test
  void signingUpUnderATakenNameIsRefusedAndLosesNothing() {
    memory.facts(MemoryScope.user("Stored")).put("city", "Oslo");
    page.signIn("Silent");
    page.signOut();
    page.say(ILLNESS);

    for (String taken : List.of("Stored", "Silent")) {
      page.click("#sign-up");
      page.answerDialog(taken);
      page.eventually(() -> assertThat(page.textOf("#dialog-problem")).contains("taken"));
      assertThat(memory.episodes(MemoryScope.user(taken)).count()).isZero();
      page.click("#dialog-cancel");
    }

    page.click("#sign-up");
    page.answerDialog("Free");
    page.awaitUser("Free");
    assertThat(page.textsOf(".question p")).containsExactly(ILLNESS);
  }

  @Test
  void onAPhoneTheHeaderIsOneRowAndEveryColumnIsWithinReach() throws IOException {
    page.resize(360, 700);
    page.say("I live in Lisbon.");
    page.say("I moved to Porto.");
    page.photograph("phone-chat");
    assertHeaderFits("#sign-up");
    String longName = "Maximiliana Wolkenstein-Rodenegg of Tyrol";
    page.click("#sign-up");
    page.answerDialog(longName);
    page.awaitUser(longName);
    assertHeaderFits("#sign-out");

    page.click("#views label:has([value=panel])");
    page.click("#about-tab");
    assertThat(page.textOf("#about .fact")).contains("Porto");
    page.photograph("phone-memory");
    page.click("#views label:has([value=sidebar])");
    page.photograph("phone-conversations");
    page.newConversation();
    assertThat(page.say("Hello")).isEqualTo("You said: Hello");
  }

  private static void assertHeaderFits(String lastButton) {
    Rectangle button = page.find(lastButton).getRect();
    assertThat(button.getX() + button.getWidth()).isBetween(300, 360);
    assertThat(page.find("header").getRect().getHeight()).isLessThan(2 * button.getHeight());
  }

  /** Returns all that the store holds, of every owner. */
  private String stored() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (OwnerSummary one : memory.admin().owners(100).items()) {
      memory.exportTo(one.owner(), out);
    }
    return out.toString(StandardCharsets.UTF_8);
  }
}
