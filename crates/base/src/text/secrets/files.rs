//! Files that exist to hold secrets.

use super::bytes::listed;

const NAMES: &str = ".envrc .flaskenv .dev.vars .npmrc .netrc _netrc .pypirc .pgpass pgpass.conf .my.cnf .mylogin.cnf \
    .htpasswd htpasswd .git-credentials .dockercfg .s3cfg .boto .vault-token .terraformrc terraform.rc .secrets \
    credentials kubeconfig credentials.tfrc.json application_default_credentials.json";
const EXTENSIONS: &str = "env pem key p8 p12 pfx pkcs8 pkcs12 ppk jks keystore bks kdbx keytab keychain ovpn gpg \
    tfstate tfvars kubeconfig secret secrets credentials publishsettings";
const PATH_ENDS: [&str; 5] =
    [".docker/config.json", ".kube/config", ".config/gh/hosts.yml", ".tfstate.backup", ".tfvars.json"];
/// These name a secret file only in a data format: `secrets.py` is source.
const DATA_STEMS: &str = "secret secrets credentials service-account service_account serviceaccountkey";
const DATA_EXTENSIONS: &str = "json yaml yml toml ini cfg conf xml properties csv txt xls xlsx doc docx";
const SOURCE_EXTENSIONS: &str = "js mjs cjs jsx ts mts cts tsx py rb go rs java kt cs c h cpp php swift md";
/// An environment file with one of these endings is written to be published, with its values left out.
const TEMPLATE_EXTENSIONS: &str = "example sample template dist";
const SSH_KEYS: [&str; 4] = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];

/// Whether the `/`-separated `path` names an environment, key or credentials file.
pub fn is_secret_file(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let path = [".bak", ".old", ".orig", "~"].iter().find_map(|copy| path.strip_suffix(copy)).unwrap_or(&path);
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is = |list, word: &str| listed(list, word.as_bytes());
    let is_template = is(TEMPLATE_EXTENSIONS, extension);
    let is_key_name = SSH_KEYS.iter().any(|key| name.starts_with(key)) || (stem.ends_with(".env") && !is_template);
    is(NAMES, name)
        || is(EXTENSIONS, extension)
        || ([".env.", ".env-", ".env_"].iter().any(|start| name.starts_with(start)) && !is_template)
        || (is_key_name && extension != "pub" && !is(SOURCE_EXTENSIONS, extension))
        || (is(DATA_EXTENSIONS, extension) && (is(DATA_STEMS, stem) || stem.starts_with("client_secret")))
        || PATH_ENDS.iter().any(|end| path.ends_with(end))
        || folders.split('/').any(|folder| matches!(folder, ".ssh" | ".gnupg"))
}
