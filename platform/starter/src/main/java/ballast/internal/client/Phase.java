package ballast.internal.client;

/** How far an {@link UpstreamCall} has come. A retry goes back to the first phase. */
enum Phase {
    CONNECTING,
    SENDING,
    AWAITING_HEADERS,
    READING,
    DONE
}
