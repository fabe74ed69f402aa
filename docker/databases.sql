-- Run once, when the volume is empty.
\getenv password POSTGRES_PASSWORD
CREATE ROLE advisor LOGIN PASSWORD :'password';
CREATE DATABASE advisor OWNER advisor;
CREATE DATABASE temporal OWNER advisor;
CREATE DATABASE temporal_visibility OWNER advisor;
-- Other containers hold that password, so the superuser logs in only from inside this one.
ALTER ROLE postgres PASSWORD NULL;
