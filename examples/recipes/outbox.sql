-- Notes each change of the table `jobs` in an outbox, in the transaction that makes the change.

CREATE TABLE glossline_outbox (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    record_id text NOT NULL,
    fields    jsonb,  -- Null for a delete.
    tries     integer NOT NULL DEFAULT 0
);
CREATE INDEX ON glossline_outbox (tries, id);

CREATE FUNCTION note_job() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'DELETE' THEN
        INSERT INTO glossline_outbox (record_id) VALUES (OLD.id);
    ELSE
        INSERT INTO glossline_outbox (record_id, fields)
        VALUES (NEW.id, jsonb_build_object('title', NEW.title, 'description', NEW.description));
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER job_added_or_removed AFTER INSERT OR DELETE ON jobs
    FOR EACH ROW EXECUTE FUNCTION note_job();

CREATE TRIGGER job_changed AFTER UPDATE ON jobs FOR EACH ROW
    WHEN ((OLD.title, OLD.description) IS DISTINCT FROM (NEW.title, NEW.description))
    EXECUTE FUNCTION note_job();
