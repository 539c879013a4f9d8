package org.hcaemu.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.hcaemu.cli.JsonValues;

/** Headless Chromium, driven through the chromedriver on PATH. Keys and clicks are real input events. */
final class Chromium implements AutoCloseable {
    static final String TAB = "\ue004";
    static final String ENTER = "\ue007";
    static final String END = "\ue010";
    static final String HOME = "\ue011";
    static final String UP = "\ue013";
    static final String DOWN = "\ue015";

    static final int WIDE = 1360;

    private static final Duration PATIENCE = Duration.ofSeconds(120);

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final Process driver;
    private String address;

    Chromium(Path profile) throws IOException {
        driver = new ProcessBuilder("chromedriver", "--port=0")
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            String started = driver.inputReader()
                    .lines()
                    .filter(line -> line.contains("successfully on port"))
                    .findFirst()
                    .orElseThrow();
            address = "http://127.0.0.1:" + started.replaceAll(".* (\\d+)\\.?", "$1") + "/session";
            List<String> flags = new ArrayList<>(List.of(
                    "--headless",
                    "--disable-gpu",
                    "--disable-quic",
                    "--no-first-run",
                    "--disable-background-networking",
                    "--disable-component-update",
                    "--disable-sync",
                    "--user-data-dir=" + profile));
            if (System.getProperty("user.name").equals("root")) {
                flags.add("--no-sandbox"); // Chromium does not start as root without it
            }
            String options = flags.stream().map(Chromium::quoted).collect(Collectors.joining(","));
            Map<?, ?> session = (Map<?, ?>) post(
                    "",
                    "{'capabilities':{'alwaysMatch':{'goog:loggingPrefs':{'browser':'ALL'},"
                            + "'goog:chromeOptions':{'args':[%s]}}}}",
                    options);
            address += "/" + session.get("sessionId");
            resize(WIDE);
        } catch (RuntimeException | AssertionError e) {
            driver.destroy();
            throw e;
        }
    }

    void open(Path page) {
        post("/url", "{'url':%s}", quoted(page.toUri().toString()));
    }

    void resize(int width) {
        devTools(
                "Emulation.setDeviceMetricsOverride",
                "{'width':" + width + ",'height':820,'deviceScaleFactor':1,'mobile':false}");
    }

    void back() {
        post("/back", "{}");
    }

    void reload() {
        post("/refresh", "{}");
    }

    /** The texts of those elements whose content does not fit across them. */
    List<String> clipped(String selector) {
        return textsWhere(selector, "node.scrollWidth > node.clientWidth + 1");
    }

    /** The texts of those elements whose start is in the window. */
    List<String> inView(String selector) {
        return textsWhere(
                selector, "node.getBoundingClientRect().top >= 0 && node.getBoundingClientRect().top < innerHeight");
    }

    void preferColours(String scheme) {
        devTools(
                "Emulation.setEmulatedMedia",
                "{'features':[{'name':'prefers-color-scheme','value':'" + scheme + "'}]}");
    }

    /** Types into whatever has the focus. */
    void type(String keys) {
        post(elementPath(send("GET", "/element/active", "")) + "/value", "{'text':%s}", quoted(keys));
    }

    void click(String selector) {
        post(elementPath(post("/element", "{'using':'css selector','value':%s}", quoted(selector))) + "/click", "{}");
    }

    /** Replaces a field's text in one go. */
    void paste(String selector, String text) {
        click(selector);
        evaluate("document.activeElement.select()");
        post("/goog/cdp/execute", "{'cmd':'Input.insertText','params':{'text':%s}}", quoted(text));
    }

    String text(String selector) {
        return String.join("\n", texts(selector));
    }

    List<String> texts(String selector) {
        return textsWhere(selector, "true");
    }

    private List<String> textsWhere(String selector, String condition) {
        List<?> found = (List<?>) evaluate("[...document.querySelectorAll(" + quoted(selector) + ")].filter(node => "
                + condition + ").map(node => node.textContent)");
        return found.stream().map(Object::toString).toList();
    }

    Object evaluate(String expression) {
        return post("/execute/sync", "{'script':%s,'args':[]}", quoted("return " + expression));
    }

    /** Waits until an expression holds, for what a page does by a timer. The driver's script timeout bounds it. */
    void await(String condition) {
        evaluate("new Promise(done => { const look = () => (" + condition
                + ") ? done() : setTimeout(look, 10); look(); })");
    }

    /** What the pages have written to the console since the last call: exceptions, and anything that was refused. */
    List<?> console() {
        return (List<?>) post("/se/log", "{'type':'browser'}");
    }

    /** Leaves a picture in target/screenshots. */
    void screenshot(String name) throws IOException {
        Path folder =
                Files.createDirectories(Path.of(System.getProperty("hcaemu.root"), "emulator-cli/target/screenshots"));
        Files.write(folder.resolve(name + ".png"), Base64.getDecoder().decode((String) send("GET", "/screenshot", "")));
    }

    private void devTools(String command, String parameters) {
        post("/goog/cdp/execute", "{'cmd':'" + command + "','params':" + parameters + "}");
    }

    private static String elementPath(Object element) {
        return "/element/" + ((Map<?, ?>) element).values().iterator().next();
    }

    static String quoted(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }

    private Object post(String path, String template, Object... values) {
        return send("POST", path, template.replace('\'', '"').formatted(values));
    }

    private Object send(String method, String path, String body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(address + path))
                .timeout(PATIENCE)
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build();
        HttpResponse<String> response =
                http.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return JsonValues.member(response.body(), "value");
    }

    @Override
    public void close() {
        try {
            send("DELETE", "", "");
        } finally {
            driver.destroy();
        }
    }
}
