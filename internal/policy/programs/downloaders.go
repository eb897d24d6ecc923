package programs

// downloaders lists the programs that fetch URLs. The effects are:
//
//	url, proxy   the value is a URL or host that is reached
//	route        the value ends in the address to reach instead
//	data, form   the value may name a file to send
//	output       the value is the file to save to; with remote-name, the URL names it
//	opaque       the value is a file of further options
var downloaders = []Program{
	{Names: "curl", Operands: URLs, Implied: "globbing", options: `-o|--output=output -O|--remote-name,--remote-name-all:remote-name
		-J|--remote-header-name:server-name --output-dir=into -g|--globoff:no-globbing -T|--upload-file=upload -K|--config=opaque
		-d|--data,--data-binary,--data-ascii,--json,-H|--header,--proxy-header,-w|--write-out=data -F|--form=form
		--data-urlencode,--url-query,--variable=named-data --url=url -b|--cookie=cookie --resolve,--connect-to=route
		-x|--proxy,--preproxy,--proxy1.0,--socks4,--socks4a,--socks5,--socks5-hostname,--doh-url,--dns-servers=proxy
		--unix-socket,--abstract-unix-socket=socket -n|--netrc,--netrc-optional:netrc
		-D|--dump-header,-c|--cookie-jar,--trace,--trace-ascii,--stderr,--etag-save,--libcurl,--hsts,--alt-svc=write
		-E|--cert,--key,--cacert,--capath,--netrc-file,--crlfile,--etag-compare,--proxy-cacert,--proxy-cert,--proxy-key=read
		-X|--request,-A|--user-agent,-e|--referer,-u|--user,-U|--proxy-user,-m|--max-time,--connect-timeout,-r|--range=
		-C|--continue-at,-z|--time-cond,-Y|--speed-limit,-y|--speed-time,-Q|--quote,-P,-t,--data-raw,--form-string=
		--retry,--retry-delay,--retry-max-time,--max-redirs,--max-filesize,--limit-rate,--rate,--oauth2-bearer,--aws-sigv4=
		--proto,--proto-redir,--proto-default,--noproxy,--interface,--local-port,--ciphers,--tls-max,--cert-type,--key-type=
		--pass,--pinnedpubkey,--keepalive-time,--expect100-timeout,--request-target,--parallel-max,--create-file-mode=
		--mail-from,--mail-rcpt= -I|--head,-Z|--parallel,--crlf,-k|--insecure,-L|--location,-s|--silent,-S|--show-error,-f|--fail
		-v|--verbose,-i|--include|--show-headers,-G|--get,-N|--no-buffer,-a|--append,-p|--proxytunnel,-q|--disable,-4|--ipv4,-6|--ipv6`},
	{Names: "wget", Operands: URLs, Implied: "remote-name", options: `-O|--output-document=document -P|--directory-prefix=into
		-o|--output-file,-a|--append-output,--save-cookies,--warc-file=write -i|--input-file,--config=opaque -e|--execute=command
		--post-file,--body-file,--load-cookies,--certificate,--private-key,--ca-certificate=read --use-askpass=run -B|--base=url
		--spider:no-file -r|--recursive,-m|--mirror,-p|--page-requisites,-x|--force-directories,--content-disposition:server-name -n=
		--header,--post-data,--body-data,--method,-U|--user-agent,--referer,--user,--password,--http-user,--http-password=
		-t|--tries,-T|--timeout,--connect-timeout,--read-timeout,-w|--wait,--waitretry,-l|--level,-Q|--quota,--limit-rate=
		-A|--accept,-R|--reject,-D|--domains,-I,-X,--cut-dirs,--progress,--max-redirect,--restrict-file-names=
		-q|--quiet,-v|--verbose,-c|--continue,-b|--background,-N|--timestamping,-k|--convert-links,-H|--span-hosts`},
}
