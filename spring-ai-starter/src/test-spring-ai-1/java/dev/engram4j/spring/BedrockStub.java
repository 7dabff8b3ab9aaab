package dev.engram4j.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.micrometer.observation.ObservationRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.ai.bedrock.converse.BedrockChatOptions;
import org.springframework.ai.bedrock.converse.BedrockProxyChatModel;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.model.tool.ToolCallingManager;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.http.Protocol;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.http.nio.netty.NettyNioAsyncHttpClient;
import software.amazon.awssdk.http.nio.netty.ProxyConfiguration;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.bedrockruntime.BedrockRuntimeAsyncClient;
import software.amazon.awssdk.services.bedrockruntime.BedrockRuntimeClient;
import software.amazon.eventstream.HeaderValue;
import software.amazon.eventstream.Message;

/** Bedrock's Converse API on loopback, which refuses tool blocks in a request without tools. */
final class BedrockStub implements AutoCloseable {
  static final String TOOL = "check";

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String USAGE =
      "'usage':{'inputTokens':7,'outputTokens':7,'totalTokens':14},'metrics':{'latencyMs':1}";
  private static final String CALL = "'toolUseId':'use_1','name':'" + TOOL + "'";

  private final HttpServer server;
  private final BedrockRuntimeClient client;
  private final BedrockRuntimeAsyncClient streamingClient;
  private final List<JsonNode> requests = new CopyOnWriteArrayList<>();
  private final AtomicBoolean callsTool = new AtomicBoolean();

  BedrockStub() throws IOException {
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/", this::serve);
    server.start();
    var direct =
        software.amazon.awssdk.http.apache.ProxyConfiguration.builder()
            .useSystemPropertyValues(false)
            .useEnvironmentVariableValues(false);
    client =
        local(BedrockRuntimeClient.builder())
            .httpClientBuilder(ApacheHttpClient.builder().proxyConfiguration(direct.build()))
            .build();
    streamingClient =
        local(BedrockRuntimeAsyncClient.builder())
            .httpClientBuilder(
                NettyNioAsyncHttpClient.builder()
                    .protocol(Protocol.HTTP1_1)
                    .proxyConfiguration(
                        ProxyConfiguration.builder()
                            .useSystemPropertyValues(false)
                            .useEnvironmentVariableValues(false)
                            .build()))
            .build();
  }

  /** Sets all that the SDK would otherwise look for in files or ask a metadata service. */
  private <B extends AwsClientBuilder<B, ?>> B local(B builder) {
    return builder
        .endpointOverride(URI.create("http://127.0.0.1:" + server.getAddress().getPort()))
        .region(Region.US_EAST_1)
        .defaultsMode(DefaultsMode.STANDARD)
        .credentialsProvider(
            StaticCredentialsProvider.create(AwsBasicCredentials.create("none", "none")))
        .overrideConfiguration(c -> c.defaultProfileFile(ProfileFile.aggregator().build()));
  }

  /** Returns the real client. Its builder is avoided, since that looks for a region. */
  ChatModel model(BedrockChatOptions options) {
    return new BedrockProxyChatModel(
        client,
        streamingClient,
        options,
        ObservationRegistry.NOOP,
        ToolCallingManager.builder().build());
  }

  /** Makes the next reply a call of {@link #TOOL}. Any other is "Noted." */
  void willCallTool() {
    callsTool.set(true);
  }

  JsonNode lastMessages() {
    return requests.get(requests.size() - 1).path("messages");
  }

  @Override
  public void close() {
    client.close();
    streamingClient.close();
    server.stop(0);
  }

  private void serve(HttpExchange http) throws IOException {
    try (http) {
      JsonNode request = JSON.readTree(http.getRequestBody());
      requests.add(request);
      JsonNode messages = request.path("messages");
      boolean hasToolBlocks =
          messages.findValue("toolUse") != null || messages.findValue("toolResult") != null;
      if (hasToolBlocks && !request.has("toolConfig")) {
        http.getResponseHeaders().set("x-amzn-ErrorType", "ValidationException");
        send(http, 400, json("{'message':'Tool blocks need the toolConfig field.'}"));
      } else if (http.getRequestURI().getPath().endsWith("-stream")) {
        send(http, 200, events(callsTool.getAndSet(false)));
      } else {
        send(http, 200, reply(callsTool.getAndSet(false)));
      }
    }
  }

  private static byte[] reply(boolean calls) {
    String block = calls ? "{'toolUse':{" + CALL + ",'input':{}}}" : "{'text':'Noted.'}";
    return json(
        "{'output':{'message':{'role':'assistant','content':[%s]}},%s,%s}"
            .formatted(block, stop(calls), USAGE));
  }

  private static byte[] events(boolean calls) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    String first = "'contentBlockIndex':0";
    event(out, "messageStart", "'role':'assistant'");
    if (calls) {
      event(out, "contentBlockStart", first + ",'start':{'toolUse':{" + CALL + "}}");
    }
    String delta = calls ? "{'toolUse':{'input':'{}'}}" : "{'text':'Noted.'}";
    event(out, "contentBlockDelta", first + ",'delta':" + delta);
    event(out, "contentBlockStop", first);
    event(out, "messageStop", stop(calls));
    event(out, "metadata", USAGE);
    return out.toByteArray();
  }

  private static void event(ByteArrayOutputStream out, String type, String fields) {
    Map<String, HeaderValue> headers =
        Map.of(
            ":message-type", HeaderValue.fromString("event"),
            ":event-type", HeaderValue.fromString(type),
            ":content-type", HeaderValue.fromString("application/json"));
    new Message(headers, json("{" + fields + "}")).encode(out);
  }

  private static String stop(boolean calls) {
    return calls ? "'stopReason':'tool_use'" : "'stopReason':'end_turn'";
  }

  private static byte[] json(String singleQuoted) {
    return singleQuoted.replace('\'', '"').getBytes(UTF_8);
  }

  private static void send(HttpExchange http, int status, byte[] body) throws IOException {
    http.sendResponseHeaders(status, body.length);
    http.getResponseBody().write(body);
  }
}
